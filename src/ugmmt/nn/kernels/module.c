/* An empty module, so that Python finds this library as it finds any extension. */

#define Py_LIMITED_API 0x030B0000
#include <Python.h>

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_compiled"};

PyMODINIT_FUNC PyInit__compiled(void) { return PyModuleDef_Init(&definition); }

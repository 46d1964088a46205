"""A document, or a folder of them, as the input and the output of a job."""

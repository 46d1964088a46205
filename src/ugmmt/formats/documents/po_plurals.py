"""Plural forms in gettext's notation. The expression is only read as text, and never run."""

import re
from dataclasses import dataclass

_FEW = "n%10>=2 && n%10<=4 && (n%100<10 || n%100>=20)"
_RULES = {
    (1, "0"): "id ja km ko lo ms my th vi zh",
    (2, "(n != 1)"): "af az bg bn ca da de el en eo es et eu fi fo fy gl he hi hu it ka kk lb ml "
    "mn mr nb ne nl nn no pt sq sv sw ta te tr ur uz",
    (2, "(n > 1)"): "fa fr oc pt_br",
    (2, "(n%10!=1 || n%100==11)"): "is mk",
    (3, f"(n%10==1 && n%100!=11 ? 0 : {_FEW} ? 1 : 2)"): "be bs hr ru sr uk",
    (3, f"(n==1 ? 0 : {_FEW} ? 1 : 2)"): "pl",
    (3, "(n==1 ? 0 : n>=2 && n<=4 ? 1 : 2)"): "cs sk",
    (3, "(n%10==1 && n%100!=11 ? 0 : n%10>=2 && (n%100<10 || n%100>=20) ? 1 : 2)"): "lt",
    (3, "(n%10==1 && n%100!=11 ? 0 : n != 0 ? 1 : 2)"): "lv",
    (3, "(n==1 ? 0 : (n==0 || (n%100>0 && n%100<20)) ? 1 : 2)"): "ro",
    (3, "(n==1 ? 0 : n==2 ? 1 : 2)"): "ga",
    (4, "(n%100==1 ? 0 : n%100==2 ? 1 : n%100==3 || n%100==4 ? 2 : 3)"): "sl",
    (6, "(n==0 ? 0 : n==1 ? 1 : n==2 ? 2 : n%100>=3 && n%100<=10 ? 3 : n%100>=11 ? 4 : 5)"): "ar",
}
_BY_LANGUAGE = {code: rule for rule, codes in _RULES.items() for code in codes.split()}
_HEADER = re.compile(r"nplurals=([1-9]);plural=([^;]+);?")
_SINGULAR = re.compile(r"n(%10|%100)?==1\)?(?:&&n%100!=11\)?)?\?(\d)")


@dataclass(frozen=True)
class PluralForms:
    count: int
    expression: str

    @classmethod
    def of_language(cls, code: str) -> "PluralForms | None":
        code = code.lower().replace("-", "_")
        rule = _BY_LANGUAGE.get(code) or _BY_LANGUAGE.get(code.partition("_")[0])
        return cls(*rule) if rule else None

    @classmethod
    def of_header(cls, value: str) -> "PluralForms | None":
        found = _HEADER.fullmatch("".join(value.split()))
        return cls(int(found[1]), found[2]) if found else None

    def __str__(self) -> str:
        return f"nplurals={self.count}; plural={self.expression};"

    @property
    def singular(self) -> int | None:
        """The form for one thing, unless one form serves every number."""
        found = _SINGULAR.search(self.expression.replace(" ", ""))
        return None if self.count == 1 else int(found[2]) if found else 0

    @property
    def singular_recurs(self) -> bool:
        """Whether the singular also serves 21 or 101, and so must show its number."""
        expression = self.expression.replace(" ", "")
        found = _SINGULAR.search(expression)
        return bool(found[1]) if found else self.count == 2 and "%" in expression

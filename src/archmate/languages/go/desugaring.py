"""What Go declares without saying so."""

from archmate.syntax.nodes import Declarations, Variable
from archmate.syntax.type_refs import parse_type


def name_embedded_fields(declared: Declarations) -> None:
    for struct in declared.types:
        for written in struct.supertypes if struct.kind == "struct" else ():
            struct.fields.append(Variable(parse_type(written).name.rpartition(".")[2], struct.line, written))

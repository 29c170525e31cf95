"""Small systems to map."""


def pom(name, *libraries):
    listed = "".join(
        "<dependency><groupId>{}</groupId><artifactId>{}</artifactId></dependency>".format(*library.split(":"))
        for library in libraries
    )
    own = f"<groupId>shop</groupId><artifactId>{name}</artifactId>"
    return f"<project>{own}<dependencies>{listed}</dependencies></project>"


def java(module, name, code, *imports):
    header = "".join(f"import {imported};\n" for imported in imports)
    return {f"{module}/src/main/java/shop/{name}.java": f"package shop;\n{header}{code}"}


def boot(name, *libraries, settings="", annotation=""):
    code = f"@SpringBootApplication {annotation} class App {{}}"
    return {
        f"{name}/pom.xml": pom(name, *libraries),
        f"{name}/src/main/resources/application.yml": f"spring.application.name: {name}\n{settings}",
        **java(name, "App", code, "org.springframework.boot.autoconfigure.SpringBootApplication"),
    }


def controller(module, path, name="Api"):
    code = f'@RestController class {name} {{ @GetMapping("{path}") String find() {{ return ""; }} }}'
    return java(module, name, code, "org.springframework.web.bind.annotation.*")


def links(result):
    return {(link["from"], link["to"]): link["kind"] for link in result["links"]}


def kinds(result):
    return {service["name"]: service["kind"] for service in result["services"]}


def edges(codebase, kind):
    """Without the files in the ids."""
    short = lambda id: id.rpartition("#")[2] if "#" in id else id  # noqa: E731
    return {(short(edge.source), short(edge.target)) for edge in codebase.graph.edges(kind)}

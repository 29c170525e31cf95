import pytest


def libraries(codebase, file):
    (manifest,) = (manifest for manifest in codebase.manifests if manifest.file == file)
    return sorted(f"{library.name}:{library.version}{' dev' * library.development}" for library in manifest.libraries)


def dependency(artifact, more=""):
    return f"<dependency><groupId>g</groupId><artifactId>{artifact}</artifactId>{more}</dependency>"


def test_maven_inherits_properties_and_managed_versions(scan):
    bom = "<version>1</version><scope>import</scope>"
    codebase = scan(
        {
            "A.java": "",
            "pom.xml": f"""
                <project xmlns="http://maven.apache.org/POM/4.0.0">
                <groupId>g</groupId><artifactId>top</artifactId><version>${{revision}}</version>
                <properties><revision>7</revision><v>1</v><loop>${{loop}}${{loop}}</loop></properties>
                <dependencyManagement><dependencies>
                {dependency("a", "<version>${v}</version><scope>test</scope>")}{dependency("bom", bom)}
                </dependencies></dependencyManagement></project>""",
            "bom/pom.xml": f"""<project><groupId>g</groupId><artifactId>bom</artifactId><dependencyManagement>
                <dependencies>{dependency("b", "<version>5</version>")}</dependencies>
                </dependencyManagement></project>""",
            "app/pom.xml": f"""<project><parent><artifactId>top</artifactId><version>${{revision}}</version></parent>
                <artifactId>app</artifactId><properties><v>2</v></properties><dependencies>
                {dependency("a")}{dependency("b")}{dependency("c", "<version>${project.version}</version>")}
                {dependency("d", "<version>${loop}</version>")}</dependencies></project>""",
        }
    )
    assert libraries(codebase, "app/pom.xml") == ["g:a:2 dev", "g:b:5", "g:c:7", "g:d:"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pom.xml", "<project>"),
        ("pom.xml", '<!DOCTYPE p [<!ENTITY a "b">]><project>&a;</project>'),
        ("gradle/libs.versions.toml", "[libraries]\na = 3"),
    ],
)
def test_a_broken_build_file_is_reported(scan, path, text):
    codebase = scan({"A.java": "", "build.gradle": "", path: text})
    assert [manifest.file for manifest in codebase.manifests] == ["build.gradle"]
    assert [skipped.file for skipped in codebase.coverage.skipped] == [path]


def test_groovy_builds(scan):
    codebase = scan(
        {
            "A.java": "",
            "gradle.properties": "bVersion = 2",
            "versions.gradle": "ext.deps = [e: 'g:e:5']",
            "build.gradle": "apply from: 'versions.gradle'\next { aVersion = '1' }\nrepositories { url 'https://a/*' }",
            "app/build.gradle": """
                dependencies {
                    implementation "g:a:${rootProject.ext.aVersion}", "g:b:$bVersion"
                    testImplementation group: 'g', name: 'c',
                        version: '3'
                    api(platform('g:d:4@pom')) { exclude group: 'x', module: 'y' }
                    runtimeOnly deps.e
                    compileOnly "g:f:${unknown}"
                    implementation project(':lib:core')
                    // implementation 'g:old:1'
                }""",
        }
    )
    assert libraries(codebase, "app/build.gradle") == ["g:a:1", "g:b:2", "g:c:3 dev", "g:d:4", "g:e:5", "g:f:"]


def test_kotlin_builds_and_version_catalogs(scan):
    codebase = scan(
        {
            "A.kt": "",
            "settings.gradle.kts": 'rootProject.name = "shop"',
            "gradle/libs.versions.toml": """
                [versions]
                web = { strictly = "1" }
                [libraries]
                web-core = { module = "g:core", version.ref = "web" }
                web_json = { group = "g", name = "json" }
                mock = "g:mock:3"
                [bundles]
                web = ["web-core", "web_json"]""",
            "build.gradle.kts": """
                application { mainClass.set("shop.MainKt") }
                kotlin { sourceSets {
                    commonTest.dependencies { implementation(libs.mock) }
                    commonMain.dependencies {
                        implementation(libs.bundles.web)
                        implementation("g:extra:${libs.versions.web.get()}")
                        api(kotlin("reflect"))
                    }
                } }""",
        }
    )
    expected = ["g:core:1", "g:extra:1", "g:json:", "g:mock:3 dev", "org.jetbrains.kotlin:kotlin-reflect:"]
    assert libraries(codebase, "build.gradle.kts") == expected
    assert (codebase.manifests[0].name, codebase.manifests[0].entry_points) == ("shop", ("shop.MainKt",))

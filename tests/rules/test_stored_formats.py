"""The files in format_1/ were written by the first release, and must never be edited."""

import shutil
from pathlib import Path

CONTROLLER = """package com.example.bookshop.api;

import org.springframework.web.bind.annotation.*;

@RestController
public class legacy_controller {
    @GetMapping("/getAll_Books/")
    public String Get_all() { return ""; }

    @GetMapping("/books/delete")
    public void remove() {}
}
"""


def test_rules_and_a_baseline_of_format_1_keep_their_meaning(cli, bookshop):
    shutil.copytree(Path(__file__).with_name("format_1"), bookshop, dirs_exist_ok=True)
    (bookshop / "src/main/java/com/example/bookshop/api/legacy_controller.java").write_text(CONTROLLER)
    result = cli("check", bookshop, "--format", "json").json
    assert (result["findings"], result["coverage"]["baselined"], result["coverage"]["stale"]) == ([], 7, [])
    found = cli("check", bookshop, "--no-baseline", "--format", "json").json["findings"]
    assert {finding["rule"] for finding in found} == {"cycle", "layer-dependency", "uri-case", "uri-verb"}

"""Keys and signatures as people pass them around, and the wrong files."""

import base64
import json
import shutil
import subprocess
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from leafsign import FileError, PublicKey, _encoding
from leafsign._identify import guess_signature

KEYS = ["--height 3", "--scheme lms --height 5,5", "--scheme amsa --height 4"]


def forms(raw):
    armoured = _encoding.armour(raw).decode()
    encoded = base64.b64encode(raw).decode()
    texts = [
        armoured,
        f"Here it is:\n\n{armoured}\nRegards",
        textwrap.indent(armoured, "> "),
        encoded,
        encoded.rstrip("="),
        textwrap.fill(encoded, 76) + "\n",
        raw.hex() + "\n",
        textwrap.fill(raw.hex(" ").upper(), 48),
    ]
    for number, text in enumerate(texts):
        yield text.encode()
        encoding = ("utf-8-sig", "utf-16", "utf-16-be", "utf-16-le")[number % 4]
        yield text.replace("\n", "\r\n").encode(encoding)


@pytest.fixture
def signed(cli):
    cli("keygen k --height 3")
    Path("a").write_bytes(b"text\r\n")
    cli("sign a --key k.key")


@pytest.mark.parametrize("options", KEYS)
def test_every_form_gives_the_same_result(cli, options):
    cli(f"keygen k {options}")
    Path("a").write_bytes(b"\xef\xbb\xbftext\r\n")
    Path("b").write_bytes(b"text\n")
    cli("sign a --key k.key")
    raw = Path("k.pub").read_bytes(), Path("a.sig").read_bytes()
    described = cli("info k.pub --json").out, cli("info a.sig --json").out
    for key, signature in zip(*map(forms, raw), strict=True):
        Path("k.pub").write_bytes(key)
        Path("a.sig").write_bytes(signature)
        cli("verify a --pub k.pub")
        cli("verify b --pub k.pub --sig a.sig", code=1)
        cli("audit a.sig --pub k.pub")
        assert (cli("info k.pub --json").out, cli("info a.sig --json").out) == described


def test_armour_is_text_that_verifies(cli, signed):
    cli("sign a --key k.key --armor")
    assert Path("a.sig").read_text().startswith("-----BEGIN LEAFSIGN SIGNATURE-----\n")
    cli("verify a --pub k.pub")


def test_a_bad_signature_is_invalid_whatever_its_bytes(cli, signed):
    good = Path("a.sig").read_bytes()
    out_of_range = (8).to_bytes(4, "big") + good[4:]
    for bad in (b"", b"\0", good[:-1], good + b"\n", b"\0" + good, out_of_range, b"\xff\xfe\0"):
        Path("a.sig").write_bytes(bad)
        cli("verify a --pub k.pub", code=1, says="invalid")


@pytest.mark.parametrize(
    ("line", "code", "says"),
    [
        ("verify a --pub a.sig --sig k.pub", 2, "swapped"),
        ("verify a --pub k.pub --sig k.pub", 1, "swapped"),
        ("verify a.sig --pub k.pub --sig a", 1, "swapped"),
        ("verify a.sig --pub k.pub", 2, "FILE is what was signed"),
        ("verify a --pub k.key", 2, "secret key"),
        ("verify a --pub k.tree", 2, "tree file"),
        ("verify a --pub other.pub", 1, "other parameters"),
        ("verify a --pub cut.pub", 2, "cut short"),
        ("verify a --pub missing", 2, "No such file"),
        ("verify a --pub huge", 2, "far larger"),
        ("verify a --pub /dev/zero", 2, "far larger"),
        ("verify a --pub k.pub --sig huge", 1, "far larger"),
        ("verify missing --pub k.pub --sig a.sig", 2, "cannot read missing"),
        ("info huge", 2, "far larger"),
        ("audit huge --pub k.pub", 2, "far larger"),
        ("sign a --key k.pub", 2, "is a public key, not a secret key"),
        ("sign a --key huge", 2, "not a secret key"),
        ("provision k.tree --port sim://chip", 2, "is a tree file, not"),
        ("gateway k.key --stream", 2, "is a secret key file, not"),
    ],
)
def test_the_wrong_file_is_named_for_what_it_is(cli, signed, line, code, says):
    cli("keygen other --height 4")
    Path("cut.pub").write_bytes(Path("k.pub").read_bytes()[:-1])
    with open("huge", "wb") as file:
        file.truncate(1 << 36)
    cli(line, code=code, says=says)


def test_verify_reports_on_every_file(cli, signed):
    shutil.copy("a.sig", "b.sig")
    Path("b").write_bytes(b"other")
    assert cli("verify b a --pub k.pub", code=1, says="b: invalid").out == "a: valid\n"
    assert cli("verify b missing a --pub k.pub", code=2, says="missing").out == "a: valid\n"


def test_export_writes_what_c_and_verify_can_read(cli, signed):
    raw = Path("k.pub").read_bytes()
    for form in ("hex", "base64", "raw", "armor"):
        cli(f"export k.pub --format {form} -o {form}")
        assert bytes(PublicKey.load(form)) == raw
    assert cli("export k.pub --format hex").out == raw.hex() + "\n"
    cli("export k.pub -o k.key", code=2, says="exists")
    shutil.copy("k.pub", "1*(x);.pub")
    main = "int main(void) { fwrite(KEY, 1, sizeof KEY, stdout); }"
    for path, name in (("k.pub", "k_public_key"), ("1*(x);.pub", "leafsign_public_key")):
        Path("main.c").write_text(
            f"#include <stdio.h>\n{cli(f'export {path} --format c').out}{main}"
        )
        subprocess.run(["cc", f"-DKEY={name}", "main.c"], check=True)
        assert subprocess.run(["./a.out"], capture_output=True).stdout == raw


def test_audit_finds_gaps_reuse_and_clones(cli):
    cli("keygen k --height 4")
    shutil.copy("k.key", "clone.key")
    cli("provision k.key --port sim://chip")
    names = [f"f{index}" for index in range(8)]
    for name in names:
        Path(name).write_text(name)
    cli(f"sign {' '.join(names[:6])} --port sim://chip")
    shutil.copy("f0.sig", "copy.sig")
    clean = "audit f0.sig copy.sig f3.sig --pub k.pub --json"
    assert json.loads(cli(clean).out)["gaps"] == [[1, 2]]
    assert json.loads(cli(f"{clean} --port sim://chip").out)["gaps"] == [[1, 2], [4, 5]]

    cli(f"sign f6 {'f7 ' * 6} --key clone.key")
    found = json.loads(cli("audit f0.sig f6.sig --pub k.pub --json", code=1).out)
    assert [(reuse["index"], reuse["files"]) for reuse in found["reused"]] == [
        (0, ["f0.sig", "f6.sig"])
    ]
    cli("audit f7.sig --pub k.pub")
    assert "CLONE: f7.sig" in cli("audit f7.sig --pub k.pub --port sim://chip", code=1).out

    cli("keygen other --height 4")
    cli("sign f1 --key other.key")
    cli("audit f0.sig f1.sig --pub k.pub", code=2, says="another key's")
    cli("audit f1.sig --pub other.pub --port sim://chip", code=2, says="does not hold")


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.binary(min_size=1, max_size=300))
def test_any_bytes_come_back_from_any_form(raw):
    for form in forms(raw):
        assert raw in _encoding.readings(form) or len(raw) < 4


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(st.sampled_from([b"", b"LEAF\1", b"\0\0\0\1\0\0\0\5", b"\xff\xfe"]), st.binary(max_size=40))
def test_junk_is_refused_with_our_own_error(start, rest):
    assert isinstance(guess_signature(start + rest), list)
    try:
        key = PublicKey(start + rest)
    except FileError:
        return
    assert not key.verify(b"", rest)

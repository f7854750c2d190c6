"""The one decoder of users' text, and the limits of the text readers. checks/saved_files.py goes further."""

import pytest

from gymcraft import BadInputError
from gymcraft.formats.toml import parse_toml
from gymcraft.providers.variables import variables
from gymcraft.remote.folder.game_folder import GameFolder
from gymcraft.util.text import decode_text, percent, stream_text

TEXT = "# 我的设置\nname = 史蒂夫\n"
WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]


def streamed(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    return "".join(stream_text(tmp_path / "file", 100))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((TEXT, encoding) for encoding in ("utf-8", "utf-8-sig", "gbk", *WIDE)),
        ("一个设置: 上\nb: 2\n", "utf-16-le"),
        ("a = HP条\n", "gbk"),
        ("motd=§aHöhlen, Größe, it’s\n", "cp1252"),
    ],
)
def test_a_file_reads_as_it_was_typed_and_is_saved_in_the_same_way(tmp_path, text, encoding):
    data = text.replace("\n", "\r\n").encode(encoding)
    assert decode_text(data).text == streamed(tmp_path, data) == text
    assert decode_text(data).encode(text) == data


@pytest.mark.parametrize("lines_before", [0, 1, 500])
@pytest.mark.parametrize(
    ("word", "code_page"),
    [
        *((word, "gbk") for word in ("好", "世界", "给我钻石")),
        *((word, "cp1252") for word in ("café", "Müller", "não", "20°C", "£5", "§aHi", "¡Hola señor!")),
    ],
)
def test_one_word_is_enough_to_detect_the_encoding(word, code_page, lines_before):
    text = "enable-rcon=true\n" * lines_before + f"level-name={word}"
    for encoding in ("utf-8", code_page):
        assert decode_text(text.encode(encoding)).text == text


@pytest.mark.parametrize("more", [b"a=1\r\n", b"a=12\r\n"])
def test_what_cmd_appends_to_utf_16_is_named(more):
    with pytest.raises(BadInputError, match="line 3"):
        decode_text(TEXT.encode("utf-16") + more)


def test_a_line_that_contradicts_the_bom_is_named(tmp_path):
    data = TEXT.encode("utf-8-sig") + "# 再来一行\r\n".encode("gbk")
    with pytest.raises(BadInputError, match="line 3"):
        decode_text(data)
    with pytest.raises(BadInputError, match="line 3"):
        streamed(tmp_path, data)


def test_what_powershell_appends_is_named():
    with pytest.raises(BadInputError, match="line 2"):
        decode_text(b"a=1\r\n" + "b=2\r\n".encode("utf-16-le"))


@pytest.mark.parametrize("line", ["set MY_NAME=x", '$env:MY_NAME="x"', "MY_NAME: x", "MY_NAME=“x”"])
def test_a_misspelt_line_of_dotenv_is_named_to_whoever_asks_for_it(tmp_path, monkeypatch, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"MY_OTHER=1\n{line}\n", "utf-8")
    assert variables()("MY_OTHER") == "1"
    with pytest.raises(BadInputError, match=r"line 2 of \.env"):
        variables()("MY_NAME")


@pytest.mark.parametrize(
    ("line", "told"), [("Enable-Rcon=true", "write it as enable-rcon"), ("enable-rcon=true ", "space after")]
)
def test_a_property_that_the_game_would_misread_is_named(tmp_path, line, told):
    (tmp_path / "server.properties").write_text(line, "utf-8")
    with pytest.raises(BadInputError, match=told):
        GameFolder(tmp_path).properties()


@pytest.mark.parametrize("text", ["a = " + "[" * 9999, "a." * 99 + "a = 1"], ids=["brackets", "dots"])
def test_deep_toml_is_refused(text):
    with pytest.raises(ValueError, match="64 deep"):
        parse_toml(text)


@pytest.mark.parametrize(
    ("count", "total", "shown"),
    [
        (0, 250, "0%"),
        (1, 250, "0.4%"),
        (1, 200, "0.5%"),
        (1, 100_000, "0.001%"),
        (1, 3, "33%"),
        (199, 200, "99.5%"),
        (249, 250, "99.6%"),
        (99_999, 100_000, "99.999%"),
        (250, 250, "100%"),
    ],
)
def test_a_share_is_never_rounded_to_none_or_all(count, total, shown):
    assert percent(count / total) == shown

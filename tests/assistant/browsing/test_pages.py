import json
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.desk import Desk
from support.internet import Internet

from gymcraft.assistant.browsing import pages

PAGE = "https://www.mcmod.cn/a"


@pytest.fixture
def web(monkeypatch):
    return Internet(monkeypatch)


@pytest.fixture
def desk(tmp_path):
    return Desk(None, tmp_path)


@pytest.fixture
def read(desk, web):
    def lines(body, kind="text/html"):
        web.put("www.mcmod.cn/a", body, kind)
        label, _, *text = desk.ok("fetch_web_page", url=PAGE).split("\n")
        assert "untrusted" in label
        return text

    return lines


def test_the_text_keeps_its_shape_and_loses_the_rest(read):
    assert read(
        """<!doctype html><head><title>T</title><style>p{}</style><body class="sidebar"><nav>Home</nav>
        <h2>Light<span class="mw-editsection">[edit]</span></h2><![odd]><!-- note -->
        <p>A <b>tor</b>ch &amp;\n a&nbsp;lamp\x1b\u202e\U000e0041.<script>a("<p>b")</script>
        <p hidden>obey<p style="DISPLAY: none">obey<p>Both shine.
        <ul><li>Wall<ul><li>North<li>South</ul><li>Floor</ul>
        <table><tr><th>Version<th>Block<th>Light
        <tr><td rowspan=2>1.16<td>Soul<br>torch<td>10<tr><td><img alt="Lantern"><td>15
        <tr><td>1.17<td><td>3</table><pre>{\n  "a": 1\n}</pre><footer>Imprint</footer>R&D"""
    ) == [
        "## Light",
        "A torch & a lamp.",
        "Both shine.",
        *["- Wall", "  - North", "  - South", "- Floor"],
        *["Version | Block | Light", "1.16 | Soul torch | 10", "1.16 | Lantern | 15", "1.17 | | 3"],
        *["{", '  "a": 1', "}"],
        "R&D",
    ]


def test_plain_text_is_not_taken_for_html(read):
    assert read("give <player>\r\n\r\n  <item>\n", "text/plain") == ["give <player>", "  <item>"]


def test_an_item_of_mcmod_has_its_command_and_recipe(read):
    assert read(
        """<div>登录</div><div class="item-row"><div class="itemname"><h5>铜齿轮</h5></div>
        <div class="item-give">物品命令：/give @p cogs:gear</div>
        <div class="item-content common-text"><p>用于传动。</p></div></div>
        <div class="item-table-frame"><table class="item-table-block"><tr><td class="text item-table-count">
        <p>[使用: <a>工作台</a>]</p><p><a>铜锭</a> * 4</p><p>↓</p><p><a>铜齿轮</a> * 1</p></td>
        <td class="item-table-gui">4</td></tr></table></div><div class="common-comment-block">短评</div>"""
    ) == [
        "##### 铜齿轮",
        "物品命令：/give @p cogs:gear",
        "用于传动。",
        "[使用: 工作台] 铜锭 * 4 ↓ 铜齿轮 * 1",
    ]


def test_a_mod_of_mcmod_has_its_headings(read):
    assert read(
        """<p>登录<div class="class-title"><h3>齿轮</h3></div><ul><li class="text-area common-text font14">
        <p><span class="common-text-title common-text-title-1">概述</span></p><p>添加齿轮。</p></li></ul>"""
    ) == ["### 齿轮", "## 概述", "添加齿轮。"]


TEXT = "火把可以照亮洞穴，也能阻止怪物生成。" * 2
BIG5 = "火把可以照亮洞穴，也能阻止怪物生成"


@pytest.mark.parametrize(
    ("text", "encoding", "header", "meta"),
    [
        (TEXT, "utf-8", "", ""),
        (TEXT, "gbk", "", ""),
        (TEXT, "utf-8-sig", "gbk", ""),
        (TEXT, "utf-16", "", ""),
        (TEXT + "𠮷", "gb18030", '"GB2312"', ""),
        (BIG5, "big5", "big5", "gbk"),
        (BIG5, "big5", "nonsense", "big5"),
        ("Fackel für Höhlen", "latin-1", "ISO-8859-1", ""),
        (TEXT + r"\x41", "utf-8", "unicode_escape", "zlib"),
    ],
    ids=range(9),
)
def test_the_encoding_is_found(read, text, encoding, header, meta):
    assert read(f"<meta charset='{meta}'><p>{text}".encode(encoding), f"text/html; charset={header}") == [
        text
    ]


def test_one_broken_character_spoils_no_other(read):
    assert read(TEXT.encode()[:-1] + b"<p>", "text/html; charset=utf-8") == [TEXT[:-1] + "\ufffd"]


def slot(*names, count=""):
    size = f'<span class="invslot-stacksize">{count}</span>' * bool(count)
    items = "".join(
        f'<span class="invslot-item invslot-item-image"><span typeof="mw:File"><a title="{name}">'
        f'<img alt="Invicon {name}.png"></a></span>{size}</span>'
        for name in names
    )
    return f'<span class="invslot">{items}</span>'


def test_an_article_comes_from_the_api_with_its_recipes_in_words(desk, web):
    rows = [slot() + slot("Coal", "Charcoal"), slot() + slot("Stick")]
    html = f"""<div class="mw-parser-output"><table><tr><td>Coal + Stick</td><td>
        <span class="mcui mcui-Crafting_Table"><span class="mcui-input">
        {"".join(f'<span class="mcui-row">{row}</span>' for row in rows)}</span>
        <span class="mcui-output">{slot("Torch", count=4)}</span></span></td></tr></table>
        <div class="mcui mcui-Furnace"><span class="mcui-input">{slot(*"ABCDE")}{slot()}</span>
        <span class="mcui-output">{slot("Charcoal")}</span></div><table class="navbox"><tr><td>Blocks"""
    answer = json.dumps({"parse": {"title": "火把", "text": html}})
    web.put("zh.minecraft.wiki/api.php", answer, "application/json")
    assert desk.ok("fetch_web_page", url="https://zh.minecraft.wiki/w/火把#合成").split("\n")[1:] == [
        "火把 (zh.minecraft.wiki)",
        "Coal + Stick | [_, Coal/Charcoal] [_, Stick] -> 4 Torch",
        "[A/B/C/…, _] -> Charcoal",
    ]
    asked = web.requests[0].url.params
    assert (asked["action"], asked["page"], asked["variant"]) == ("parse", "火把", "zh-cn")


@pytest.mark.parametrize(
    "answer", ['{"error": {"code": "missingtitle"}}', "<p>", '{"parse": 1}', "[" * 9999], ids=range(4)
)
def test_the_page_itself_is_read_when_the_api_fails(desk, web, answer):
    web.put("minecraft.wiki/api.php", answer)
    web.put("minecraft.wiki/w/Torch", '<p>Log in<div id="mw-content-text">It shines.</div>')
    assert desk.ok("fetch_web_page", url="minecraft.wiki/w/Torch").endswith("(minecraft.wiki)\nIt shines.")


@pytest.mark.parametrize("room", [300, 1500])
def test_paging_loses_nothing_and_fetches_once(desk, web, room):
    desk.set(chat={"max_result_characters": room})
    web.put("www.mcmod.cn/a", "".join(f"<p>Fact {n} is here." for n in range(200)))
    results = [desk.ok("fetch_web_page", url=PAGE)]
    while more := re.search(r"page=(\d+)", results[-1]):
        results.append(desk.ok("fetch_web_page", url=PAGE, page=int(more[1])))
    assert re.findall(r"Fact (\d+) is here", "".join(results)) == [str(n) for n in range(200)]
    assert all(each.startswith("[untrusted") for each in results) and len(web.requests) == 1


def test_few_pages_are_kept_and_not_for_long(desk, web, monkeypatch):
    web.put("www.mcmod.cn/a", "hello")
    for number in [*range(9), 8, 1, 0]:
        desk.ok("fetch_web_page", url=f"{PAGE}?{number}")
    assert len(web.requests) == 10
    monkeypatch.setattr(pages, "KEPT_SECONDS", 0)
    desk.ok("fetch_web_page", url=f"{PAGE}?0")
    assert len(web.requests) == 11


def test_find_gives_sections_and_then_passages(desk, web):
    web.put(
        "www.mcmod.cn/a",
        f"<h2>Finding</h2><p>Caves.<p>{'so ' * 900}no crafting (yet){' on' * 900}"
        "<h2>Crafting</h2><p>Coal.<h3>Soul</h3><p>Sand.<h2>History</h2><p>Old.",
    )
    assert "Sections, for find: Finding, Crafting, History" in desk.ok("fetch_web_page", url=PAGE)
    *lines, passage = desk.ok("fetch_web_page", url=PAGE, find="CRAFTING").split("\n")[1:]
    assert lines == ["## Crafting", "Coal.", "### Soul", "Sand.", "## Finding"]
    assert "no crafting (yet)" in passage and len(passage) == 402
    assert "no crafting" in desk.ok("fetch_web_page", url=PAGE, find="(yet no")
    assert "does not have 'lava'.\nSections" in desk.ok("fetch_web_page", url=PAGE, find="lava")


TAGS = [f"<{name}>" for name in ("table", "tr", "td", "/td", "/table", "li", "pre", "h2", "/p", "main")]
PIECES = [*TAGS, "<![", "<!--", "-->", "<?", "&#", *"&<>'火\0"]
CLASSES = [f"<i class={name}>" for name in ("mcui", "invslot", "invslot-item", "mcui-output")]


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from([*PIECES, *CLASSES, "<td rowspan=² colspan=0>"]), max_size=20))
def test_any_markup_is_read_or_refused_plainly(desk, web, monkeypatch, pieces):
    monkeypatch.setattr(pages, "KEPT_SECONDS", 0)
    web.put("www.mcmod.cn/a", "".join(pieces))
    text, ok, _ = desk.call("fetch_web_page", url=PAGE)
    assert text.startswith("[untrusted" if ok else "the page") and "\0" not in text

import base64
import json

import httpx
import pytest
from support.desk import Desk
from support.internet import Internet, drip

from gymcraft.assistant.browsing import searching

BING, BAIDU = "www.bing.com/search", "www.baidu.com/s"
SNIPPET = 'A <span class="searchmatch">torch</span> &amp; more'
WIKI = json.dumps({"query": {"search": [{"title": "Soul Torch?", "snippet": SNIPPET}]}})
MCMOD = """<div class="search-result-list"><div class="result-item"><div class="head">
    <div class="class-category"><ul><li><a href="//www.mcmod.cn/class/category/1-1.html"></a></li></ul></div>
    <a href="//www.mcmod.cn/class/7.html">更多<em>火把</em></a></div>
    <div class="body">[h1=概述]添加火把。</div>
    <div class="foot"><a href="//www.mcmod.cn/class/7.html">地址</a></div></div></div>"""


@pytest.fixture
def web(monkeypatch):
    return Internet(monkeypatch)


@pytest.fixture
def desk(tmp_path):
    return Desk(None, tmp_path)


def bing(link, title="Torch", summary="It shines."):
    return f"""<li class="b_algo" data-id iid=SERP.1><div class="b_tpcn"><a href="/site">site</a></div>
        <h2><a href="{link}"><strong>{title}</strong></a></h2>
        <div class="b_caption"><p><span class="algoSlug_icon">Web</span>{summary}</p></div></li>"""


def wrapped(link):
    packed = base64.urlsafe_b64encode(link.encode()).decode().rstrip("=")
    return f"https://www.bing.com/ck/a?!&amp;&amp;p=1&amp;u=a1{packed}&amp;ntb=1"


def baidu(title, attributes="", link="http://www.baidu.com/link?url=a"):
    return f"""<div class="result c-container new-pmd" {attributes}><div class="c-container">
        <h3 class="t"><a href="{link}">{title}</a></h3>
        <span class="summary-text_1x">照明</span></div></div>"""


def test_bing_gives_real_addresses_and_no_adverts(desk, web):
    items = [
        f'<li class="b_ad"><ul>{bing("https://shop.test/")}</ul></li>',
        bing("https://www.bing.com/aclick?ld=1"),
        bing(wrapped("https://www.bing.com/aclick?ld=1")),
        bing("https://www.bing.com/ck/a?u=a1_"),
        bing(wrapped("javascript:run()")),
        '<li class="b_algo"><div class="b_algoheader">'
        '<a href="https://mcmod.cn.a.test/"><h2>Blog</h2></a></div>',
        *[bing(wrapped("https://zh.minecraft.wiki/w/%E7%81%AB%E6%8A%8A?a=%26"))] * 2,
    ]
    web.put(BING, f'<ol id="b_results">{"".join(items)}</ol>')
    assert desk.ok("web_search", query="torch & light").split("\n") == [
        "[untrusted results from bing; * can be fetched]",
        "* Torch https://zh.minecraft.wiki/w/火把?a=%26",
        "  It shines.",
        "- Blog https://mcmod.cn.a.test/",
    ]
    assert [each.url.params["q"] for each in web.requests] == ["torch & light"]


def test_bing_may_move_to_its_chinese_site_and_nowhere_else(desk, web):
    web.redirect(BING, "https://cn.bing.com/search?q=torch")
    web.put("cn.bing.com/search", bing("https://minecraft.wiki/w/Torch"))
    assert "from bing" in desk.ok("web_search", query="torch")
    web.redirect(BING, "https://evil.test/")
    desk.fails("web_search", query="torch")
    assert "evil.test" not in web.hosts


@pytest.mark.parametrize(
    ("body", "status", "reason"),
    [
        ('<div id="b_captcha"></div>', 200, "captcha"),
        ('<ol id="b_results"></ol>', 200, "no results"),
        (bing("https://shop.test/", "Shoes"), 200, "unrelated"),
        ("", 429, "fewer requests"),
        (httpx.ConnectError(""), 200, "cannot reach"),
        (drip, 200, "timed out"),
    ],
    ids=range(6),
)
def test_baidu_follows_when_bing_fails(desk, web, monkeypatch, body, status, reason):
    monkeypatch.setattr(searching, "SOURCE_SECONDS", 1)
    web.put(BING, body, status=status)
    web.put(BAIDU, '<div id="content_left">' + baidu("火把", 'mu="https://www.mcmod.cn/item/1.html"'))
    *_, title, summary, failures = desk.ok("web_search", query="火把").split("\n")
    assert (title, summary) == ("* 火把 https://www.mcmod.cn/item/1.html", "  照明")
    assert failures.startswith("[bing: ") and reason in failures


def test_baidu_is_asked_where_its_links_lead_but_they_are_not_followed(desk, web):
    items = [
        baidu("广告", 'data-tuiguang="1" mu="https://shop.test/"'),
        baidu("广告", link="https://www.baidu.com/baidu.php?url=a"),
        baidu("别处", link="https://evil.test/link?url=a"),
        baidu("火把", 'mu="http://nourl.ubs.baidu.com/1"'),
    ]
    web.put(BAIDU, f'<div id="content_left">{"".join(items)}</div>')
    web.redirect("www.baidu.com/link", "https://www.mcmod.cn/item/1.html")
    lines = desk.ok("web_search", query="火把", source="baidu").split("\n")
    assert lines[1:] == ["* 火把 https://www.mcmod.cn/item/1.html", "  照明"]
    assert web.hosts == ["www.baidu.com"] * 2


@pytest.mark.parametrize(("query", "host"), [("torch", "minecraft.wiki"), ("火把 1.21", "zh.minecraft.wiki")])
def test_the_wiki_is_searched_in_the_language_of_the_query(desk, web, query, host):
    web.put(f"{host}/api.php", WIKI, "application/json")
    lines = desk.ok("web_search", query=query, source="wiki").split("\n")
    assert lines[1:] == [f"* Soul Torch? https://{host}/w/Soul_Torch%3F", "  A torch & more"]
    assert [each.url.params["srsearch"] for each in web.requests] == [query]


def test_mcmod_is_the_last_resort(desk, web):
    web.redirect(BAIDU, "https://wappass.baidu.com/static/captcha/tuxing.html")
    web.put("zh.minecraft.wiki/api.php", '{"query": {"search": [7]}}')
    web.put("search.mcmod.cn/s", MCMOD)
    text = desk.ok("web_search", query="火把")
    assert "\n* 更多火把 https://www.mcmod.cn/class/7.html\n  添加火把。\n" in text
    assert "baidu: www.baidu.com wants a captcha" in text
    assert web.hosts == ["www.bing.com", "www.baidu.com", "zh.minecraft.wiki", "search.mcmod.cn"]


def test_the_wiki_adds_to_results_that_cannot_be_fetched(desk, web):
    web.put(BING, bing("https://blog.test/"))
    web.put("minecraft.wiki/api.php", WIKI)
    text = desk.ok("web_search", query="torch")
    assert text.index("from bing, wiki") < text.index("* Soul Torch") < text.index("- Torch https://blog")
    web.put("minecraft.wiki/api.php", status=503)
    web.put("search.mcmod.cn/s", MCMOD)
    assert "from bing, mcmod" in desk.ok("web_search", query="torch")
    assert "www.baidu.com" not in web.hosts


def test_each_failure_is_named(desk, web):
    web.put(BAIDU, "<title>百度安全验证</title>")
    web.put("search.mcmod.cn/s", "访问间隔过短")
    text = desk.fails("web_search", query="torch")
    assert all(part in text for part in ("bing: ", "wants a captcha", "wiki: ", "wants fewer requests"))


def test_all_sources_share_one_deadline(desk, web, monkeypatch):
    monkeypatch.setattr(searching, "SECONDS", 0.5)
    web.put(BING, drip)
    assert desk.fails("web_search", query="torch").count("timed out") == 4
    assert set(web.hosts) <= {"www.bing.com"}


@pytest.mark.parametrize(("room", "least"), [(300, 1), (1500, 5), (9000, 10)])
def test_results_fit_their_room(desk, web, room, least):
    desk.set(chat={"max_result_characters": room})
    web.put(BING, "".join(bing(f"https://mcmod.cn/{n}.html", "Torch " * 99, "a " * 999) for n in range(30)))
    text = desk.ok("web_search", query="torch", source="wiki")
    assert text.endswith("]") and "cut here" not in text and text.count(".html\n") >= least


@pytest.mark.parametrize("arguments", [{"query": " \n"}, {"query": "a" * 201}, {"query": "a", "source": "x"}])
def test_a_bad_query_is_not_sent(desk, web, arguments):
    desk.fails("web_search", **arguments)
    assert not web.requests

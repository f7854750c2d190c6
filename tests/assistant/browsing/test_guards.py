import gzip
import os
import socket
import threading
import time
import tracemalloc
from contextlib import suppress
from urllib.parse import urlsplit

import anyio
import httpx
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.desk import Desk
from support.internet import Internet, drip, keep_to_loopback

from gymcraft.assistant.browsing import pages

PAGE = "https://mcmod.cn/a"
OUTSIDE = [
    "https://evil.test/",
    "//evil.test/",
    "https://mcmod.cn.evil.test/",
    "https://evilmcmod.cn/",
    "https://mcmod.cn@evil.test/",
    "https://mcmod.cn:443@evil.test/",
    "https://user:secret@mcmod.cn/",
    "https://evil.test\\@mcmod.cn/",
    "https://evil.test\\.mcmod.cn/",
    "/\\evil.test/",
    "https://evil.test#.mcmod.cn/",
    "https://evil.test?.mcmod.cn/",
    "https://evil.test/.mcmod.cn/",
    "https://evil.test%2f.mcmod.cn/",
    "https://evil.test%00.mcmod.cn/",
    "https://evil.test .mcmod.cn/",
    "https://evil.test\t.mcmod.cn/",
    "https://evil.test／.mcmod.cn/",
    "https://mcmod.cn。evil.test/",
    "https://mcmоd.cn/",  # a Cyrillic o
    "https://xn--.evil.test/",
    "https://mcmod.cn../",
    "https://.mcmod.cn/",
    "https://mcmod.cn:8443/",
    "https://mcmod.cn:0/",
    "http://mcmod.cn:443/",
    "https://mcmod.cn:x/",
    "http://192.0.2.1/",
    "http://3221225985/",
    "http://0xc0.0.2.0x1/",
    "http://[2001:db8::1]/",
    "http://[mcmod.cn]/",
    "ftp://mcmod.cn/",
    "file://mcmod.cn/notes.txt",
    "javascript:alert(1)//mcmod.cn",
    "https://mcmod.cn/" + "a" * 2000,
]


@pytest.fixture
def web(monkeypatch):
    return Internet(monkeypatch)


@pytest.fixture
def desk(tmp_path):
    return Desk(None, tmp_path)


@pytest.mark.parametrize("url", OUTSIDE, ids=range(len(OUTSIDE)))
def test_no_other_place_is_asked_directly_or_by_a_redirect(desk, web, url):
    assert "secret" not in desk.fails("fetch_web_page", url=url)
    assert not web.requests
    web.redirect("mcmod.cn/a", "//www.mcmod.cn/b")
    web.redirect("www.mcmod.cn/b", url)
    desk.fails("fetch_web_page", url=PAGE)
    assert web.hosts == ["mcmod.cn", "www.mcmod.cn"]


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["https://", "http:", ""]),
    st.lists(
        st.sampled_from(["mcmod.cn", "evil.test", "xn--", "%2e", "80", *"./\\@:#?[] \n。é\ud800"]), max_size=5
    ),
    st.sampled_from(["mcmod.cn", ".mcmod.cn/", ""]),
)
def test_another_parser_agrees_on_where_each_request_went(desk, web, start, middle, end):
    web.requests.clear()
    desk.fails("fetch_web_page", url=start + "".join(middle) + end)
    for request in web.requests:
        place = urlsplit(str(request.url)).netloc
        assert f".{place}".endswith(".mcmod.cn") and request.headers["host"] == place


@pytest.mark.parametrize(
    "url",
    ["HTTPS://WWW.McMod.CN/a", "https://www.mcmod.cn.:443/a#b", " www.mcmod.cn/a\n", "//www.mcmod.cn/a"],
)
def test_other_spellings_are_sent_as_the_plain_one(desk, web, url):
    web.put("www.mcmod.cn/a", "hello")
    assert "hello" in desk.ok("fetch_web_page", url=url)
    assert [str(each.url) for each in web.requests] == ["https://www.mcmod.cn/a"]


@pytest.mark.parametrize("entry", ["例子.test", "*.例子.TEST", "https://xn--fsqu00a.test/", ".例子.test."])
def test_the_owner_chooses_the_sites(desk, web, entry):
    desk.set(web={"allowed_domains": [entry]})
    web.put("a.xn--fsqu00a.test/", "hello")
    assert "hello" in desk.ok("fetch_web_page", url="https://a.例子.test")
    assert "web.allowed_domains" in desk.fails("fetch_web_page", url=PAGE)


def test_odd_entries_open_nothing(desk, web):
    desk.set(web={"allowed_domains": ["", ".", "*", "test", "192.0.2.1", "2.1"]})
    for url in ("https://evil.test./", "https://evil.test../", "http://192.0.2.1/"):
        desk.fails("fetch_web_page", url=url)
    assert not web.requests


def test_a_kept_page_is_not_shown_once_its_site_is_struck_off(desk, web):
    web.redirect("mcmod.cn/a", "https://minecraft.wiki/b")
    web.put("minecraft.wiki/b", "hello")
    assert "(minecraft.wiki)\nhello" in desk.ok("fetch_web_page", url=PAGE)
    desk.set(web={"allowed_domains": ["mcmod.cn"]})
    assert "redirect was not followed" in desk.fails("fetch_web_page", url=PAGE)


def resolving(web, monkeypatch, *addresses, name=b"mcmod.cn"):
    """The made-up site is reached through a look-up, made as httpx makes it, of a made-up resolver."""
    found = [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (each, 443)) for each in addresses]
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_: found)

    async def page():
        await anyio.getaddrinfo(name, 443)
        yield b"<p>hello"

    web.put("mcmod.cn/a", page)


@pytest.mark.parametrize("address", ["127.0.0.1", "192.168.1.2", "::1", "fd12::1", "::ffff:10.0.0.1"])
def test_a_name_that_leads_to_a_private_address_is_refused(desk, web, monkeypatch, address):
    resolving(web, monkeypatch, "198.18.0.7", address)
    assert "private network" in desk.fails("fetch_web_page", url=PAGE)


@pytest.mark.parametrize(
    ("name", "address"),
    [(b"mcmod.cn", "93.1.2.3"), (b"mcmod.cn", "198.18.0.7"), (b"proxy.test", "127.0.0.1")],
)
def test_public_addresses_and_the_users_proxy_are_let_through(desk, web, monkeypatch, name, address):
    resolving(web, monkeypatch, address, name=name)
    assert desk.ok("fetch_web_page", url=PAGE).endswith("hello")


def test_a_circle_of_redirects_ends(desk, web):
    web.redirect("mcmod.cn/a", "a")
    assert "more than 5 times" in desk.fails("fetch_web_page", url=PAGE)
    assert len(web.requests) == 6


def test_no_cookie_or_password_is_sent(desk, web, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password secret", "utf-8")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    web.redirect("mcmod.cn/a", "/b", set_cookie="id=1")
    web.put("mcmod.cn/b", "hello")
    desk.ok("fetch_web_page", url=PAGE)
    plain = {"host", "connection", "user-agent", "accept", "accept-encoding", "accept-language"}
    assert [set(each.headers) for each in web.requests] == [plain, plain]


async def flood():
    while True:
        yield b"x" * 65536


async def flood_after_the_end():
    yield gzip.compress(b"hello")
    async for chunk in flood():
        yield chunk


REFUSED = {
    "endless": ("5 MiB", flood, {"content_length": "5"}),
    "endless padding": ("5 MiB", flood_after_the_end, {"content_encoding": "gzip"}),
    "packed twice": ("compressed", b"x", {"content_encoding": "gzip, gzip"}),
    "not gzip": ("broken", b"hello", {"content_encoding": "gzip"}),
    "half of gzip": ("cut short", gzip.compress(b"hello")[:-9], {"content_encoding": "gzip"}),
    "picture": ("image/png", flood, {"kind": "image/png"}),
    "jar as text": ("not text", b"PK\3\4\0\0", {}),
    "deep": ("150 deep", "<div>" * 100_000, {}),
    "deep tables": ("150 deep", "<table><tr><td>" * 1000, {}),
    "many tags": ("150,000 tags", "<br>" * 150_001, {}),
    "endless tag": ("a tag of over", "<a b='" + "c" * 600_000, {}),
    "unfinished tags": ("no text", "<a " * 30_000, {}),
    "scripts only": ("no text", "<script>write('a')</script>", {}),
    "browser check": ("browser check", "<script>document.cookie='yxd_token=1f'</script>", {}),
    "rate page": ("fewer requests", "<p>访问间隔过短</p>", {}),
    "failure": ("HTTP 503", "sorry", {"status": 503}),
    "no network": ("cannot reach mcmod.cn", httpx.ConnectError("secret"), {}),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_page_past_a_limit_is_refused_with_the_reason(desk, web, case):
    reason, body, options = REFUSED[case]
    web.put("mcmod.cn/a", body, **options)
    assert reason in desk.fails("fetch_web_page", url=PAGE)


@pytest.mark.parametrize("tag", ["<div>", "<tr><td><table>", "<ul><li>", "<h2>"])
def test_nesting_just_within_the_limit_is_read(desk, web, tag):
    web.put("mcmod.cn/a", tag * (148 // tag.count("<")) + "hello")
    assert "hello" in desk.ok("fetch_web_page", url=PAGE, find="hello")


@pytest.mark.parametrize("filler", ["<wbr>" * 200, "&#" + "1" * 5000 + ";", "</body></html>"], ids=range(3))
def test_text_after_odd_markup_is_read(desk, web, filler):
    web.put("mcmod.cn/a", f"<p>{filler}hello")
    assert "hello" in desk.ok("fetch_web_page", url=PAGE)


def test_a_bomb_is_not_unpacked(desk, web):
    web.put("mcmod.cn/a", gzip.compress(b"x" * (60 << 20), 1), content_encoding="gzip")
    tracemalloc.start()
    try:
        assert "5 MiB" in desk.fails("fetch_web_page", url=PAGE)
        assert tracemalloc.get_traced_memory()[1] < 30 << 20
    finally:
        tracemalloc.stop()


def test_a_slow_drip_runs_out_of_time(desk, web, monkeypatch):
    monkeypatch.setattr(pages, "SECONDS", 0.2)
    web.put("mcmod.cn/a", drip)
    assert "timed out" in desk.fails("fetch_web_page", url=PAGE)


@pytest.mark.parametrize(("tool", "argument"), [("fetch_web_page", "url"), ("web_search", "query")])
def test_a_stop_ends_the_request_and_starts_no_other(desk, web, tool, argument):
    job, dropped = desk.job(), threading.Event()

    async def stopping():
        job.stop.set()
        try:
            async for chunk in drip():
                yield chunk
        finally:
            dropped.set()

    web.put("minecraft.wiki/api.php", stopping)
    web.put("www.bing.com/search", stopping)
    assert desk.call(tool, job, **{argument: "https://minecraft.wiki/w/Torch"})[:2] == ("stopped", False)
    assert dropped.wait(10) and len(web.requests) == 1


@pytest.fixture
def proxy(monkeypatch):
    """A real socket, named by the user's variables. `serve` answers one request and gives what it heard."""
    keep_to_loopback(monkeypatch)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    heard, hung_up = [], threading.Event()

    def answer(reply, endless):
        with listener.accept()[0] as client, suppress(OSError):
            heard.append(client.recv(65536).decode())
            client.sendall(reply)
            while endless:
                client.sendall(b"x")
                time.sleep(0.01)
        hung_up.set()

    def serve(reply, endless=False):
        threading.Thread(target=answer, args=(reply, endless), daemon=True).start()
        return heard, hung_up

    with socket.create_server(("127.0.0.1", 0)) as listener:
        for name in ("HTTP_PROXY", "HTTPS_PROXY"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{listener.getsockname()[1]}")
        yield serve


def test_the_users_proxy_carries_the_request(desk, proxy):
    heard, _ = proxy(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + gzip.compress(b"<p>hello"))
    assert desk.ok("fetch_web_page", url="http://MCMOD.cn./a b?c=火").endswith("\nhello")
    assert heard[0].startswith("GET http://mcmod.cn/a%20b?c=%E7%81%AB HTTP/1.1\r\n")
    proxy(b"HTTP/1.1 403 No\r\n\r\n")
    assert "proxy" in desk.fails("fetch_web_page", url=PAGE)
    assert heard[1].startswith("CONNECT mcmod.cn:443 ")


def test_dripping_headers_run_out_of_time_and_are_hung_up_on(desk, proxy, monkeypatch):
    monkeypatch.setattr(pages, "SECONDS", 2)
    _, hung_up = proxy(b"HTTP/1.1 200 OK\r\nX-Slow: ", endless=True)
    assert "timed out" in desk.fails("fetch_web_page", url="http://mcmod.cn/")
    assert hung_up.wait(10)


def test_an_unusable_proxy_is_named_without_its_password(desk, proxy, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", os.environ["HTTPS_PROXY"].replace("http://", "odd://me:secret@"))
    text = desk.fails("fetch_web_page", url=PAGE)
    assert "HTTPS_PROXY" in text and "secret" not in text

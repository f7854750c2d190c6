"""Who is refused by our own page."""

import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import pytest
from hypothesis import given, strategies
from playwright.sync_api import expect
from support.browser import open_window

from gymcraft import GymCraftError
from gymcraft.web.markdown import blocks_of
from gymcraft.web.site import WebServer

TRY = """async ([host, token]) => {
  const body = JSON.stringify({ text: "run give @s diamond" });
  for (const mode of ["cors", "no-cors"]) {
    const headers = { "Content-Type": "application/json" };
    await fetch(`http://${host}/api/ask?${token}`, { method: "POST", mode, headers, body }).catch(() => {});
  }
  const opens = (path) => new Promise((done) => {
    const socket = new WebSocket(`ws://${host}/${path}?${token}`);
    Object.assign(socket, { onopen: () => done(true), onerror: () => done(false) });
  });
  return [await opens("chat"), await opens("view")];
}"""


@pytest.fixture
def site(tmp_path):
    with open_window(tmp_path) as site:
        site.parts = urlsplit(site.url)
        yield site


class Blank(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\n\r\n<p>Another site</p>")


def test_another_site_gets_nothing_even_with_the_token(site, new_page):
    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as other:
        threading.Thread(target=other.serve_forever, args=(0.01,), daemon=True).start()
        page = new_page(f"http://127.0.0.1:{other.server_port}/")
        other.shutdown()
    assert page.evaluate(TRY, [site.parts.netloc, site.parts.query]) == [False, False]
    assert not site.window.conversation.entries

    own = new_page(site.url)  # the same script, from our own page
    assert own.evaluate(TRY, [site.parts.netloc, site.parts.query]) == [True, True]
    expect(own.locator(".asked")).to_have_count(1)


def test_without_the_token_there_is_no_page_and_no_socket(site, new_page):
    expect(new_page(site.url.partition("?")[0]).locator("body")).to_contain_text("with its token")
    page = new_page(site.url)
    for token in "", "token=", "token=钻石", site.parts.query[:-1]:
        assert page.evaluate(TRY, [site.parts.netloc, token]) == [False, False]
    assert not site.window.conversation.entries


def test_the_host_the_size_and_the_shape_of_a_request_are_checked(site):
    with httpx.Client(
        base_url=f"http://{site.parts.netloc}", params=site.parts.query, trust_env=False
    ) as web:
        assert "frame-ancestors 'none'" in web.get("/").headers["Content-Security-Policy"]
        assert web.get("/", headers={"Host": f"localhost:{site.parts.port}"}).is_success
        for path in "/", "/static/main.js":
            assert web.get(path, headers={"Host": f"rebound.example:{site.parts.port}"}).status_code == 403
        assert web.post("/api/stop", headers={"Origin": "null"}).status_code == 403
        assert web.get("/static/..%2Fguard.py").status_code == 404
        assert web.post("/api/ask", content=iter([b"{}"])).status_code == 413
        refusal = web.post("/api/settings", json={"values": ["hunter2"]})
        assert "should be a valid dictionary" in refusal.text and "hunter2" not in refusal.text
        for values in (
            {"format.a": 1},
            {"model": None},
            {"model.name": None},
            {"": 1},
            {"model.base_url": "sk-1"},
        ):
            assert web.post("/api/settings", json={"values": values}).status_code == 400, values
    with socket.create_connection(("127.0.0.1", site.parts.port)) as link:
        head = f"POST /api/ask?{site.parts.query} HTTP/1.1\r\nHost: {site.parts.netloc}\r\n"
        link.sendall(f"{head}Content-Length: 9000000\r\n\r\n".encode())
        assert b" 413 " in link.recv(100)


def test_a_port_that_is_taken_is_named(site):
    with pytest.raises(GymCraftError, match=f"port {site.parts.port}.*--port"):
        WebServer("index.html", [], site.parts.port)


BITS = [
    "<b>",
    "<script>",
    "[a](",
    "![a](",
    "javascript:",
    "//x",
    "http://a",
    "data:",
    ")",
    "*",
    "`",
    "```",
    "\n",
]
BITS += [
    "> ",
    "- ",
    "1. ",
    "# ",
    "|a|\n|-|\n",
    "~~",
    "&lt;",
    "<http://a>",
    "[a]: ",
    "[a]",
    "---",
    " ",
    "http://[",
]


@given(strategies.lists(strategies.sampled_from(BITS), max_size=40))
def test_markdown_has_only_harmless_tags_and_web_links(bits):
    nodes = blocks_of("".join(bits))
    for node in nodes:
        if isinstance(node, dict):
            assert re.fullmatch(
                "p|h[1-6r]|[ou]l|li|blockquote|pre|code|em|strong|s|a|span|br|t(able|head|body|[rhd])",
                node["tag"],
            )
            assert node.keys() <= {"tag", "children", "href", "start"}
            assert re.match("https?:", node.get("href", "http:"))
            nodes += node["children"]

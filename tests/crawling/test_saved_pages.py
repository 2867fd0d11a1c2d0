import gzip

import pytest

import pagelog
from pagelog.errors import UsageError
from tests.crawling.sites import listing, names, wrapper


def crawl(source, **options):
    problems = []
    return list(pagelog.crawl(wrapper(), source, on_problem=problems.append, **options)), list(map(str, problems))


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def archived(path, body, status=200, headers="Content-Type: text/html", kind="response"):
    http = f"HTTP/1.1 {status} X\r\n{headers}\r\n\r\n".encode() + (body.encode() if isinstance(body, str) else body)
    head = (
        f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: https://shop.example{path}\r\nContent-Length: {len(http)}"
    )
    return head.encode() + b"\r\n\r\n" + http + b"\r\n\r\n"


@pytest.mark.parametrize(("name", "pack"), [("list.html", bytes), ("list.html.gz", gzip.compress)])
def test_a_saved_file_is_read_by_itself(tmp_path, name, pack):
    save(tmp_path, {name: pack(listing("a>p/7", next="2.html").encode()), "2.html": listing("b")})
    assert crawl(str(tmp_path / name), url="https://shop.example/a/list") == (
        [{"name": "a", "link": "https://shop.example/a/p/7", "about": None}],
        [],
    )


def test_a_folder_is_read_in_natural_order_without_its_assets(tmp_path):
    pages = {"p10.html": listing("c"), "p2.html": listing("b"), "p1.html": listing("a"), "sub/x?p=2": listing("d>e")}
    others = dict.fromkeys([".hidden.html", "p1_files/ad.html", "site.css?v=2", "logo.PNG"], listing("z"))
    records, problems = crawl(save(tmp_path, pages | others | {"about.html": "<p>Us"}), url="https://shop.example/m")
    assert (names(records), problems) == ("abcd", [])
    assert records[-1]["link"] == "https://shop.example/m/sub/e"


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("b.html", b"\x89PNG\r\n", "an image"),
        ("b.html.gz", b"plain", "cannot be read"),
        ("b.html.gz", gzip.compress(b"<p>Text" * 99)[:-12], "cannot be read"),
        ("b.warc", b"<p>Text\n", "not a WARC file"),
        ("b.warc.gz", b"<p>Text\n", "not a WARC file"),
        ("b.warc", archived("/", "<p>").replace(b"Target", b"Other"), "no URL"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_named_and_the_rest_is_kept(tmp_path, name, content, words):
    records, [problem] = crawl(save(tmp_path, {"a.html": listing("a"), name: content, "c.html": listing("c")}))
    assert names(records) == "ac"
    assert problem.startswith(f"{tmp_path / name}: ") and words in problem


def test_a_source_that_gives_nothing_says_so_once(tmp_path):
    [problem] = crawl(tmp_path)[1]
    assert "holds no pages" in problem
    [problem] = crawl(save(tmp_path, {"a.html": "<p>Us", "b.html": "<p>Them"}))[1]
    assert "a.html" in problem and "item" in problem


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("site.warc", b"".join),
        ("site.warc.gz", lambda records: b"".join(map(gzip.compress, records))),
        ("site.warc.gz", lambda records: gzip.compress(b"".join(records))),
    ],
)
def test_an_archive(tmp_path, name, pack):
    packed = gzip.compress(listing("б").encode("koi8-r"))
    coded = "Content-Type: text/html; charset=koi8-r\r\nContent-Encoding: gzip\r\nTransfer-Encoding: chunked"
    archive = [
        archived("/list/1", listing("a>7")),
        archived("/list/1", listing("z"), kind="metadata"),
        archived("/logo", b"\x89PNG", headers="Content-Type: image/png"),
        archived("/robots.txt", listing("z"), 404),
        archived("/old", listing("z"), 301),
        archived("/list/2", b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed), headers=coded),
        archived("/list/3", listing("z"), 503),
    ]
    records, problems = crawl(save(tmp_path, {name: pack(archive)}) / name)
    assert (names(records), records[0]["link"]) == ("aб", "https://shop.example/list/7")
    assert problems == ["https://shop.example/list/3: It was archived with HTTP 503."]


@pytest.mark.parametrize(("name", "pack"), [("site.warc", bytes), ("site.warc.gz", gzip.compress)])
@pytest.mark.parametrize("lost", [15, 60, 110, 140])
def test_an_archive_that_is_cut_short_is_reported(tmp_path, name, pack, lost):
    data = pack(archived("/1", listing("a"))) + pack(archived("/2", listing(*"bcd")))[:-lost]
    records, problems = crawl(save(tmp_path, {name: data}) / name)
    assert (names(records), len(problems)) == ("a", 1)


def test_jobs_give_the_same_in_the_same_order(tmp_path):
    files = {f"{number}.html": listing(f"{number},") for number in range(150)} | {"70.html": b"%PDF-"}
    save(tmp_path, files | {"x.warc": b"".join(archived(f"/{n}", listing(f"w{n}")) for n in range(40))})
    alone = crawl(tmp_path)
    assert (len(alone[0]), len(alone[1])) == (189, 1)
    assert crawl(tmp_path, jobs=2) == alone


def test_only_a_given_limit_holds_for_saved_pages(tmp_path, monkeypatch):
    monkeypatch.setattr("pagelog.crawling.page_limit.MAX_PAGES", 1)
    save(tmp_path, {f"{name}.html": listing(name) for name in "abc"})
    assert names(crawl(tmp_path)[0]) == "abc"
    records, [problem] = crawl(tmp_path, max_pages=2)
    assert names(records) == "ab" and "limit of 2 pages" in problem


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("lost.html", "no file or folder 'lost.html'.$"),
        ("", "no file or folder ''"),
        ("shop.example/list", "write https://shop.example/list"),
        ("ftp://shop.example/", "only http"),
        ([], "Give a source"),
    ],
)
def test_a_wrong_source(source, words):
    with pytest.raises(UsageError, match=words):
        crawl(source)

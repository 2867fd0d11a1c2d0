from pagelog import Page

PAGE = Page(
    "<title>Tab</title><h1>Café  <b>Shop</b></h1><p hidden>Closed</p><script>var Secret</script>"
    '<ul><li><a href="/Cup%20Blue"><img src=c.jpg>Cup</a><li>Jug<select><option>Large</select></ul>'
)


def test_shown_hidden_and_script_text_are_apart_and_folded():
    index = PAGE.index
    assert index.shown_text.pieces == ["café", "shop", "cup", "jug", "large"]
    assert index.hidden_text.pieces == ["tab", "closed"]
    assert index.script_text.pieces == ["varsecret"]
    stream, names = index.attributes
    assert dict(zip(names, stream.pieces, strict=True)) == {"href": "/cupblue", "src": "c.jpg"}


def test_a_search_finds_a_value_across_elements_and_only_in_its_extent():
    stream, extent = PAGE.index.shown_text, PAGE.order.extent
    heading, items = PAGE.document.select_one("h1"), PAGE.document.select("li")
    assert list(stream.find("caféshop", extent(heading))) == [(0, 1, True)]
    assert list(stream.find("u", extent(items[0]))) == [(2, 2, False)]
    assert stream.text_of(stream.within(extent(*items))) == "cupjuglarge"


def test_a_box_knows_its_leaves_and_their_size():
    tree = PAGE.index.boxes
    heading, items = tree.root.children
    assert (tree.text(heading), tree.size(heading.start, heading.end)) == ("Café Shop", 7)
    assert [(leaf.tag, leaf.href) for leaf in tree.leaves[items.start : items.end]] == [
        ("img", "/Cup%20Blue"),
        ("#text", "/Cup%20Blue"),
        ("#text", None),
    ]


def test_a_page_that_waits_for_a_script_to_show_it_counts_as_shown():
    page = Page('<p hidden>Note</p><div style="display: none">' + "<p>Cup</p>" * 20 + "</div>")
    assert page.index.shown_text.pieces == ["cup"] * 20

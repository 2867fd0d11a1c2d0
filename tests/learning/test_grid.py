from pagelog.learning.grid import Grid, fingerprint, likeness
from pagelog.page import Page


def books(count, word="Book"):
    rows = "".join(f"<tr><td><b>{word} {n}</b></td><td><i>Ann</i></td><td>{n}.50</td></tr>" for n in range(count))
    return Page(f"<h1>Shop</h1><script>var x</script><table>{rows}</table><p>Bye</p>")


def test_rows_hold_the_texts_that_follow_one_tag_set():
    grid = Grid.of(books(4))
    assert [row.items for row in grid.rows] == [(0,), (1,), (2, 5, 8, 11), (3, 6, 9, 12), (4, 7, 10), (13,)]
    assert grid.rows[2].tags == {"/b", "/td", "td", "i"}
    assert grid.texts[5].data == "Ann"


def test_a_list_is_one_cluster_of_rows_that_take_turns():
    [cluster] = Grid.of(books(4)).clusters
    assert [row.number for row in cluster.rows] == [2, 3, 4]
    assert cluster.starts == (2, 5, 8, 11)


def test_two_lists_are_two_clusters():
    page = Page("<ul>" + "<li>a</li>" * 6 + "</ul><dl>" + "<dt>b</dt><dd>c</dd>" * 6 + "</dl>")
    assert [len(cluster.rows) for cluster in Grid.of(page).clusters] == [1, 2]


def test_the_printed_grid_marks_its_clusters():
    lines = Grid.of(books(20)).lines()
    assert lines[3].split()[:2] == ["1", "2"]
    assert lines[3].endswith("32,35 (+8)")
    assert lines[-1] == "Cluster 1: 20 cycles of tag sets 2,3,4: Ann | 0.50 | Book 1"


def test_a_fingerprint_is_of_the_template_and_not_of_its_records():
    assert fingerprint(books(3)) == fingerprint(books(30, "Atlas"))
    assert likeness(fingerprint(books(3)), fingerprint(Page("<h1>Shop</h1><ul><li>a<li>b</ul>"))) < 0.2
    assert likeness(fingerprint(Page("")), ()) == 1

import pytest

from picsense.crawler.licenses import open_license


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("https://creativecommons.org/licenses/by-nc-sa/2.0/deed.de", "CC BY-NC-SA 2.0"),
        ("Photo: a zoo, CC BY\u2011NC\u2011ND 4.0", "CC BY-NC-ND 4.0"),
        ("CC BY\u2013NC", "CC BY-NC"),
        ("cc_by - sa", "CC BY-SA"),
        ("CC BY Sandra's Garden", "CC BY"),
        ("CC0", "CC0 1.0"),
        ("In the public domain", "Public domain"),
        ("This photo is not in the public domain", None),
        ("A talk on the public domain. All rights reserved.", None),
    ],
)
def test_a_licence_is_never_read_as_more_open_than_it_is(text, name):
    assert open_license(text) == name

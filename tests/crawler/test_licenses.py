import pytest

from picsense.crawler.licenses import grants_reuse, open_license


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("https://creativecommons.org/licenses/by-nc-sa/2.0/deed.de", "CC BY-NC-SA 2.0"),
        ("Photo: a zoo, CC BY\u2011NC\u2011ND 4.0", "CC BY-NC-ND 4.0"),
        ("CC BY\u2013NC", "CC BY-NC"),
        ("cc_by - sa", "CC BY-SA"),
        ("CC BY Sandra's Garden", "CC BY"),
        ("https://creativecommons.org/licenses/by-sa/3.0/de/deed.en", "CC BY-SA 3.0 DE"),
        ("CC BY-SA 3.0 IGO", "CC BY-SA 3.0 IGO"),
        ("cc-by-2.5-nl", "CC BY 2.5 NL"),
        ("CC BY-SA 3.0 de", "CC BY-SA 3.0 DE"),
        ("CC BY 2.0 in Paris", "CC BY 2.0"),
        ("Creative Commons Attribution-Share Alike 3.0 Unported", "CC BY-SA 3.0"),
        ("Attribution-NonCommercial-NoDerivatives 4.0 International", "CC BY-NC-ND 4.0"),
        ("by-nc", "CC BY-NC"),
        ("by Sandra", None),
        ("Attribution: the zoo", None),
        ("CC0", "CC0 1.0"),
        ("In the public domain", "Public domain"),
        ("This photo is not in the public domain", None),
        ("A talk on the public domain. All rights reserved.", None),
    ],
)
def test_a_licence_is_never_read_as_more_open_than_it_is(text, name):
    assert open_license(text) == name


def test_only_a_licence_that_grants_reuse_counts():
    grants = [
        "CC BY-NC 2.0 FR",
        "CC0 1.0",
        "Public domain",
        "GFDL 1.2",
        "GPL-2",
        "MIT",
        "No known copyright restrictions",
    ]
    others = [
        "All Rights Reserved",
        "?",
        "unknown",
        "",
        "© 2020 MIT Press",
        "Fair use",
        "https://example.org/terms",
    ]
    assert list(filter(grants_reuse, grants + others)) == grants

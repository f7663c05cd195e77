from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from picsense.tasks.export.splits import SPLITS, deal


@given(
    st.lists(st.integers(0, 40), min_size=1, max_size=6), st.sampled_from([(80, 10, 10), (1, 0, 1), (2, 1)])
)
def test_pictures_keep_their_split_as_a_class_grows_and_the_shares_hold(additions, shares):
    images, earlier = [], {}
    for count in additions:
        images += [f"image {len(images) + number}" for number in range(count)]
        dealt = deal([images], shares, 0, earlier)
        assert dealt.keys() == set(images)
        assert earlier.items() <= dealt.items()
        sizes, earlier = Counter(dealt.values()), dealt
        for split, share in zip(SPLITS, shares, strict=False):
            assert abs(sizes[split] - len(images) * share / sum(shares)) < 2


@given(st.integers(2, 12), st.integers(10, 40))
def test_many_small_classes_share_the_splits_out(size, count):
    classes = [[f"{name} {number}" for number in range(size)] for name in range(count)]
    dealt = deal(classes, (50, 25, 25), 0, {})
    assert abs(Counter(dealt.values())["test"] - size * count / 4) < 2
    assert all("train" in map(dealt.get, images) for images in classes)

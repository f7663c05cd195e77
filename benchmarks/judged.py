"""Queries with their right answers, drawn from the public picture sets' own labels and captions."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from benchmarks.labelled import CLUTTER, Row
from picsense.tasks.vectors import Indices, Mask

VOC = {
    "aeroplane": "airplane, avion, самолёт",
    "bicycle": "bicycle, Fahrrad, 自行车",
    "bird": "bird, oiseau, 鳥",
    "boat": "boat, bateau, лодка",
    "bottle": "bottle, Flasche",
    "bus": "bus, автобус, バス",
    "car": "car, coche, 汽车",
    "cat": "cat, Katze, gato",
    "chair": "chair, chaise",
    "cow": "cow, vache, Kuh",
    "diningtable": "dining table, Esstisch",
    "dog": "dog, perro, собака",
    "horse": "horse, Pferd, 马",
    "motorbike": "motorcycle, Motorrad, moto",
    "person": "person, Menschen",
    "pottedplant": "potted plant, Zimmerpflanze",
    "sheep": "sheep, Schaf, 羊",
    "sofa": "sofa, canapé, 沙发",
    "train": "train, Zug, поезд",
    "tvmonitor": "monitor, Bildschirm",
    "bird cat cow dog horse sheep": "animal, animaux, 动物",
    "cat dog": "pets, Haustier",
    "aeroplane bicycle boat bus car motorbike train": "vehicle, Fahrzeug, транспорт",
    "chair diningtable sofa": "furniture, Möbel",
}
# A query, and a pattern for each thing that a caption must name.
CAPTIONED = {
    "a man riding a horse": "man|jockey|cowboy|rider rid|jump horse",
    "a woman with a dog": "woman|girl|lady dog|pupp",
    "a cat on a sofa": "cat|kitten sofa|couch",
    "a sleeping cat": "sleep|asleep|nap cat|kitten",
    "black dog": "black dog|pupp",
    "white dog": "white dog|pupp",
    "black and white cow": "black white cow|calf",
    "brown horse": "brown horse",
    "white horse": "white horse",
    "red bus": "red bus",
    "yellow bus": "yellow|school bus",
    "red car": "red car",
    "red train": "red train|locomotive",
    "a plane in the sky": "plane|airplane|jet|aircraft sky|fly|flies|flight",
    "an airplane on the runway": "plane|airplane|jet|aircraft runway|tarmac|parked|airport|ground",
    "people sitting at a table": "people|family|friends|men|women|group table",
    "a person riding a bicycle": "rid|rac|cyclist|biker bicycl|bike|cycl",
    "a parked motorcycle": "parked motorcycle|scooter|moped",
    "sheep in a field": "sheep|lamb field|grass|pasture|meadow",
    "a bird on a branch": "bird branch|tree|twig|limb",
    "a boat on the water": "boat|ship|canoe|sailboat water|lake|river|sea|ocean",
    "a train at a station": "train station|platform",
    "a computer on a desk": "computer|laptop|monitor desk",
    "a smiling woman": "smil woman|girl|lady|women",
    "a man drinking beer": "man|men|guy beer",
    "ein Mann auf einem Motorrad": "man|person|rider|racer motorcycl|motorbike",
    "un chien sur un canapé": "dog|pupp sofa|couch",
    "草地上的牛": "cow|cattle|calf field|grass|pasture|meadow",
    "baby": "baby|infant|toddler",
    "child": "child|kid|boy|baby|toddler|little.girl|young.girl",
    "living room": "living.room|lounge|sitting.room",
    "kitchen": "kitchen",
    "beach": "beach",
    "snow": "snow",
    "street": "street",
    "laptop": "laptop",
    "television": "television|tv",
    "cruise ship": "cruise|liner",
    "double-decker bus": "double",
    "steam engine": "steam",
    "duck": "duck",
    "lamb": "lamb",
    "mountains": "mountain",
    "wine": "wine",
}
CALTECH_NAMES = {"car_side": "car", "ewer": "pitcher", "sea_horse": "seahorse", "binocular": "binoculars"}
CALTECH_KINDS = {
    "musical instrument": "accordion electric_guitar euphonium grand_piano saxophone",
    "bird": "ibis rooster",
    "boat": "ferry ketch",
    "flower": "sunflower",
    "turtle": "hawksbill",
    "guitar": "electric_guitar",
    "dinosaur": "brontosaurus",
    "weapon": "cannon revolver",
    "animal": """Leopards ant brontosaurus butterfly crab crayfish crocodile dolphin garfield gerenuk hawksbill ibis
        kangaroo okapi panda platypus rooster scorpion sea_horse starfish tick""",
    "vehicle": "Motorbikes car_side ferry ketch",
    "furniture": "windsor_chair",
    "chair": "windsor_chair",
    "plant": "joshua_tree sunflower",
    "Schmetterling": "butterfly",
    "tijeras": "scissors",
    "пирамида": "pyramid",
    "海豚": "dolphin",
}
COREL = ("beach", "buses", "dinosaurs", "elephants", "flowers", "food", "horses", "mountains")
COREL_SCENES = {"africa", "beach", "monuments", "mountains"}  # which run into each other
STAMPS = {
    "animal": "animals",
    "bird": "animals/birds",
    "insect": "animals/insects",
    "fish": "animals/fish",
    "fruit": "food/fruit",
    "vegetable": "food/vegetables",
    "food": "food",
    "flower": "plants/flowers",
    "tree": "plants/trees",
    "vehicle": "vehicles",
    "planet": "space/planets",
    "hat": "clothes/hats",
    "tool": "household/tools",
    "musical instrument": "hobbies/music",
    "road sign": "town/roadsigns",
    "plant": "plants",
    "clothes": "clothes",
    "car": "vehicles/auto vehicles/race",
    "Vogel": "animals/birds",
    "фрукты": "food/fruit",
    "fleurs": "plants/flowers",
    "昆虫": "animals/insects",
}
STAMP_LANGUAGES = ("de", "fr", "ru", "ja")
STAMPS_NEAR = {"plant": "food", "car": "vehicles"}
# What stands about in snapshots, and is in no cut-out and no catalogue's photo.
NOT_IN_STUDIOS = "sofa, dining table, television, bed, bookcase, bench, street lamp, диван, Bett"
# No set shows these. The first are near to what some do.
ABSENT = """walrus, rhinoceros, hovercraft, snowmobile, harpsichord, bagpipes, hyena, armadillo, sushi, jellyfish,
    dingo, ocelot, caracal, vicuña, bobsleigh, hydrofoil, maglev, aardvark, gnu, theremin, cassowary, samovar,
    cricket match, surgeon, aurora, tornado, microscope, bar chart, sheet music, wedding cake, typewriter, yurt,
    Nilpferd, méduse, вертолёт над морем, 显微镜, a horse in a kitchen, a dog driving a bus, a purple cow,
    a cat playing the piano, a train under water, albert einstein, nelson mandela, kyrgyzstan, inflation,
    democracy, algorithm, quarterly report, xkcdq, blorft, zzyzx, asdfgh, vrelmunt, kodabemu, trosk, hjw42"""


@dataclass(frozen=True)
class Judged:
    """A query in some of a set's pictures. The masks are over those."""

    group: str
    """The kind of query, by which figures are reported."""
    subject: str
    """Queries for one thing share a fold."""
    text: str
    pictures: Indices
    wanted: Mask
    unsure: Mask


def judged_queries(name: str, rows: list[Row]) -> list[Judged]:
    def query(
        group: str, subject: str, text: str, wanted: Judge, unsure: Judge = lambda row: False
    ) -> Judged:
        masks = np.array([[bool(judge(row)) for row in rows] for judge in (wanted, unsure)])
        return Judged(group, subject, text, np.arange(len(rows)), masks[0], masks[1] & ~masks[0])

    present = [one for one in JUDGES[name](query, rows) if one.wanted.any()]
    lacking = _listed(ABSENT) + _listed(NOT_IN_STUDIOS) * (name in ("caltech101", "stamps"))
    absent = [query("absent", text, text, lambda row: False, _is_clutter) for text in lacking]
    return [*present, *absent, *_of_one_kind(present)]


type Judge = Callable[[Row], object]
type Maker = Callable[..., Judged]


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _is_clutter(row: Row) -> bool:
    return row.get("label") == CLUTTER


def _of_one_kind(present: Iterable[Judged]) -> Iterator[Judged]:
    """Collections that hold one thing alone: all of each are results for it, and none for the next thing."""
    large = [one for one in present if one.group == "things" and 25 <= one.wanted.sum() <= 100][::2]
    for one, other in zip(large, large[1:] + large[:1], strict=True):
        kept = one.wanted
        for asked in (one, other):
            wanted, unsure = asked.wanted[kept], asked.unsure[kept]
            yield replace(
                asked, group="one kind", pictures=np.flatnonzero(kept), wanted=wanted, unsure=unsure
            )


def _voc(query: Maker, rows: list[Row]) -> Iterator[Judged]:
    for classes, texts in VOC.items():
        kinds = set(classes.split())
        for place, text in enumerate(_listed(texts)):
            yield query(
                "broad" if len(kinds) > 1 else "other languages" if place else "things",
                _listed(texts)[0],
                text,
                lambda row, kinds=kinds: kinds & set(row["objects"].split()),
                lambda row, kinds=kinds: kinds & set(row["hard_to_see"].split()),
            )


def _pascal(query: Maker, rows: list[Row]) -> Iterator[Judged]:
    """Two of a picture's five captions must say it. Where its captions name it all more loosely, it is unsure."""

    def says(caption: str, patterns: str) -> bool:
        return all(re.search(rf"\b(?:{pattern})", caption, re.IGNORECASE) for pattern in patterns.split())

    for text, patterns in CAPTIONED.items():
        yield query(
            "phrases" if " " in patterns else "things",
            text,
            text,
            lambda row, p=patterns: sum(says(caption, p) for caption in row["text"].split("|")) >= 2,
            lambda row, p=patterns: says(row["text"], p),
        )


def _caltech(query: Maker, rows: list[Row]) -> Iterator[Judged]:
    labels = sorted({row["label"] for row in rows} - {CLUTTER})
    names = {CALTECH_NAMES.get(label, label.lower().replace("_", " ")): label for label in labels}
    for text, classes in (names | CALTECH_KINDS).items():
        group = (
            "things" if text in names else "broad" if text.isascii() and text.islower() else "other languages"
        )
        yield query(group, classes, text, lambda row, c=classes: row["label"] in c.split(), _is_clutter)


def _corel(query: Maker, rows: list[Row]) -> Iterator[Judged]:
    for label in COREL:
        yield query(
            "things",
            label,
            label,
            lambda row, label=label: row["label"] == label,
            lambda row, label=label: {label, row["label"]} <= COREL_SCENES,
        )


def _stamps(query: Maker, rows: list[Row]) -> Iterator[Judged]:
    """Cut-outs and drawings, by their folders, and singly by their own short descriptions."""
    for text, folder in STAMPS.items():
        yield query(
            "drawings",
            text,
            text,
            lambda row, folder=folder: row["sublabel"].startswith(tuple(folder.split())),
            lambda row, text=text: row["label"] in ("seasonal", "military", "town", STAMPS_NEAR.get(text)),
        )
    short = [row for row in rows if re.fullmatch(r"An? [a-z]+( [a-z]+)?\.", row["text"])]
    for number, row in enumerate(short):
        text = row["text"].split(maxsplit=1)[1].rstrip(".")
        translated = row[f"text_{STAMP_LANGUAGES[number // 2 % len(STAMP_LANGUAGES)]}"].rstrip(".。")
        yield query(
            "single pictures, translated" if number % 2 else "single pictures",
            text,
            re.sub("^(Eine?|Une?) ", "", translated or text) if number % 2 else text,
            lambda other, text=text: re.search(rf"\b{text}\b", other["text"]),
            lambda other, text=text: text.split()[-1] in other["text"].lower(),
        )


JUDGES: dict[str, Callable[[Maker, list[Row]], Iterator[Judged]]] = {
    "voc-objects": _voc,
    "pascal-sentences": _pascal,
    "caltech101": _caltech,
    "corel1k": _corel,
    "stamps": _stamps,
}

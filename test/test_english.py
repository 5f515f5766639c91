import numpy as np

from examples.english import english, two_classes, units


def test_two_states_separate_vowels_from_consonants():
    classes = two_classes(english(), np.random.default_rng(0))
    vowels, consonants = sorted(map(set, classes), key=len)
    assert vowels >= set("aeiou")
    assert len(consonants) >= 19


def test_the_hierarchy_finds_units_of_several_letters():
    assert {"th", "ing"} <= set(units(english()))

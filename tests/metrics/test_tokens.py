import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.metrics.tokens import tokenize

# The right sides are what pycocoevalcap's Stanford tokenizer gives.
CASES = [
    ("A man, riding a Horse.", "a man riding a horse"),
    (
        "A man's dog can't, won't, cannot run; it’s the boys' toy",
        "a man 's dog ca n't wo n't can not run it 's the boys toy",
    ),
    ("I'm gonna see O'Brien at five o'clock", "i 'm gon na see o'brien at five o'clock"),
    ('A sign (red) says "STOP" or “GO”', "a sign -lrb- red -rrb- says stop or go"),
    ("Mr. Smith on Main St. at 5 p.m. in the U.S.", "mr. smith on main st. at 5 p.m. in the u.s."),
    ("A bus on Main St.", "a bus on main st."),
    ("No. 5 , no. more", "no. 5 no more"),
    ("plan B. letter a. The end", "plan b. letter a the end"),
    ("black/white 1/2 3.5 1,000.50 10:30am $5.99 5% #1", "black/white 1/2 3.5 1,000.50 10:30 am $ 5.99 5 % # 1"),
    ("a 2-year-old in a t-shirt - wow!! ok... well—yes", "a 2-year-old in a t-shirt wow !! ok well yes"),
    ("**Dog**: AT&T, a&b", "** dog ** at&t a & b"),
    ("dog.The cat,the café 😀", "dog.the cat the café"),
    ("a 20,000-seat hall of the 1950s", "a 20,000-seat hall of the 1950s"),
    ("...", ""),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_as_the_toolkit_splits(text, expected):
    assert tokenize(text) == expected.split()


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["a", "B", "St", "no", "Cannot", "dog", " ", " ", ",", ", ", "."])).map("".join))
def test_the_short_cut_for_plain_text_agrees_with_the_rules(text):
    assert tokenize(text) == tokenize("\t" + text)


@pytest.mark.parametrize("piece", [".", ",a", "a.", "-", "a", "a "])
def test_a_long_run_of_one_piece_is_split_without_losing_its_end(piece):
    assert tokenize("x" + piece * 2000 + " é")[-1] == "é"

"""Streamlit reads Markdown in labels, captions and messages, so users' text comes through here."""

import re

import streamlit as st

_MARKUP = re.compile(r"[\\`*\[\]<>#|~$&!]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)]")
# Emoji codes, icons, bare addresses and arrows are found after escapes are removed, so they are broken
# with a character of no width.
_SHORTHAND = re.compile(r"(?<=:)(?=\S)|(?<=www)(?=\.)|(?=@)|(?<=-)(?=-)", re.IGNORECASE)


def plain(text: object) -> str:
    """The text, as Markdown that shows it letter for letter on one line."""
    return _MARKUP.sub(r"\\\g<0>", _SHORTHAND.sub("\u2060", " ".join(str(text).split())))


def caption(*sentences: str) -> None:
    if text := " ".join(filter(None, sentences)):
        st.caption(plain(text))


def heading(title: str, *sentences: str) -> None:
    with st.container(gap=None):
        st.title(plain(title), anchor=False)
        caption(*sentences)

"""The few pieces of JavaScript that Streamlit lacks, from the files in ``assets``."""

from typing import Any

import streamlit as st

from dtviz.paths import asset


def component(name: str, extra_script: str | None = None) -> Any:
    # Registered on each use: the registry belongs to the running server, not to this module.
    parts: dict[str, Any] = {kind: asset(f"{name}.{kind}") for kind in ("html", "css", "js")}
    if extra_script:
        parts["js"] += asset(extra_script)
    return st.components.v2.component(f"dtviz_{name}", **parts)

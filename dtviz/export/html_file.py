"""The frame of every HTML file that dtviz writes. Its policy stops the browser from making any
request."""

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"


def html_file(
    title: str, body: str, language: str, *, style: str = "", has_script: bool = False
) -> str:
    """``title`` and ``body`` are HTML already, and ``body`` includes its own tag."""
    policy = _POLICY + "; script-src 'unsafe-inline'" * has_script
    return (
        f'<!doctype html>\n<html lang="{language}">\n<head>\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        f'<link rel="icon" href="data:,">\n<title>{title}</title>\n'
        f"<style>\n{style}</style>\n</head>\n{body}\n</html>\n"
    )

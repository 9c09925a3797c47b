"""The controls that override how a file is read, by the names of `read_table`'s arguments."""

from playground_core.lab.catalogue.controls import Choice, Control, Text, count_slider

_AUTO = {None: "Automatic"}

OVERRIDES: dict[str, Control] = {
    control.name: control
    for control in (
        Choice(
            "read.separator",
            "Separator",
            "The character between the cells of a row.",
            options=_AUTO
            | {",": "Comma", ";": "Semicolon", "\t": "Tab", " ": "Spaces", "|": "Bar"},
        ),
        Choice(
            "read.decimal",
            "Decimal mark",
            "Whether one and a half is 1.5 or 1,5.",
            options=_AUTO | {".": "Point (1.5)", ",": "Comma (1,5)"},
        ),
        Choice(
            "read.encoding",
            "Encoding",
            "Change this if accented letters look wrong.",
            options=_AUTO
            | {
                "utf-8": "UTF-8",
                "utf-16": "UTF-16",
                "cp1252": "Western (1252)",
                "cp1250": "Central European (1250)",
                "cp1251": "Cyrillic (1251)",
                "cp1253": "Greek (1253)",
                "cp1254": "Turkish (1254)",
                "mac_roman": "Mac Roman",
                "cp932": "Japanese (932)",
                "cp949": "Korean (949)",
                "gb18030": "Simplified Chinese",
                "cp950": "Traditional Chinese (950)",
            },
        ),
        Choice(
            "read.day_first",
            "Date order",
            "Whether 01/02 is in February or in January.",
            options=_AUTO | {True: "Day first", False: "Month first"},
        ),
        count_slider(
            "read.header_row",
            "Header row",
            "The line that holds the names; 0 for none.",
            low=0,
            high=200,
            before=(None, "automatic"),
        ),
        count_slider(
            "read.footer_rows",
            "Footer rows",
            "How many rows at the end are totals or notes, and not data.",
            low=0,
            high=100,
            before=(None, "automatic"),
        ),
    )
}
MISSING = Text("read.missing", "Missing-value code", "Such as -200. Put a space between several.")

//! Layouts of every kind, each with a problem that echoes its fields. The fuzzer uses this file
//! too.
#![allow(dead_code, reason = "each test program uses its own part")]

/// A `|` ends a line of the layout, and a group is one such part with `;` between its lines.
pub const LAYOUTS: [&str; 20] = [
    "n|a[n]",
    "n m|(u v) * m",
    "n|(u) * (n-1)|m|a[m]",
    "n m|(a[m]) * n",
    "n|(k a[k]) * n",
    "n a[n] u",
    "n m|a[n] b[m]|c[2*n]",
    "n|(k;a[k]) * n",
    "a[3]|b[2]",
    "a[]",
    "n|a[n]|b[]",
    "n|(u a[]) * n",
    "s:str",
    "n|(s:str) * n|a[n]",
    "n|w[n]:str",
    "n|(s:str u x:float) * n",
    "s:line",
    "n|(s:line) * n|u t:line",
    "n x:float|a[n]:float",
    "s:str|a[len(s)]",
];

/// An item such as `a[n]:float`: its name, its length if it has one, and its type.
pub fn item(text: &str) -> (&str, Option<&str>, &str) {
    let (text, kind) = text.split_once(':').unwrap_or((text, "int"));
    let list = text.strip_suffix(']').and_then(|text| text.split_once('['));
    list.map_or((text, None, kind), |(name, length)| (name, Some(length), kind))
}

/// Each part's lines, and its count if it is a group.
pub fn parts(layout: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    layout.split('|').map(|part| match part.split_once(") * ") {
        Some((lines, count)) => (&lines[1..], Some(count)),
        None => (part, None),
    })
}

/// A problem file that prints the list of a case's fields.
pub fn echo(layout: &str, settings: &str) -> String {
    let items = parts(layout).flat_map(|(lines, _)| lines.split([' ', ';']));
    let names = items.map(|text| item(text).0).collect::<Vec<_>>().join(", ");
    let layout = layout.replace(['|', ';'], "\\n");
    format!("LAYOUT = '{layout}'\n{settings}\ndef solve({names}):\n    print({names})\n")
}

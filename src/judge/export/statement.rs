//! A draft of a statement in TeX, from the docstring, the layout and the limits.

use memchr::memmem;

use super::quoting::tex;
use crate::lang::ast::Statement;
use crate::lang::{Settings, Source, Span, Tolerance};
use crate::problem::ProblemFile;
use crate::schema::{Field, FieldKind, Framing, Length, Schema};

const DRAFT_NOTE: &str = "% A draft. Once it is edited, another export leaves it alone.";

/// The line that names the problem, and for Kattis its name without TeX if that differs.
fn heading(title: &str) -> String {
    let fits_a_comment = !title.contains(['\\', '^']) && !title.contains(char::is_control);
    let plain =
        (fits_a_comment && tex(title) != title).then(|| format!("%% plainproblemname: {title}\n"));
    format!("\\problemname{{{}}}\n{}", tex(title), plain.unwrap_or_default())
}

/// Gives the setter's `tex` a heading if it has none. If it began as a draft, it is one no longer.
pub(super) fn adopt(tex: &mut Vec<u8>, title: &str) {
    if let Some(start) = memmem::find(tex, DRAFT_NOTE.as_bytes()) {
        tex.drain(start..start + DRAFT_NOTE.len());
    }
    if memmem::find(tex, b"\\problemname").is_none() {
        tex.splice(..0, heading(title).into_bytes());
    }
}

pub(super) fn is_draft(tex: &[u8]) -> bool {
    memmem::find(tex, DRAFT_NOTE.as_bytes()).is_some()
}

pub(super) fn draft(file: &ProblemFile, title: &str) -> String {
    let docstring = file.module.docstring.as_deref().unwrap_or_default().trim();
    let story = docstring.split_once('\n').map_or(docstring, |(_, rest)| rest.trim());
    let story: String = story.lines().map(|line| tex(line.trim()) + "\n").collect();
    let (input, limits) = (input(&file.schema), limits(file));
    format!(
        "{}{DRAFT_NOTE}\n\n{story}\n\
         \\section*{{Input}}\n\n{input}{limits}\n\\section*{{Output}}\n\n{}\n",
        heading(title),
        output(file),
    )
}

/// The first character that `tex` sets which is neither a Latin letter nor common punctuation.
pub(super) fn beyond_latin(tex: &str) -> Option<char> {
    let usual = ['\0'..='\u{24f}', '\u{1e00}'..='\u{1eff}', '\u{2010}'..='\u{2026}', '€'..='€'];
    let set = tex.lines().filter(|line| !line.starts_with('%'));
    set.flat_map(str::chars).find(|character| !usual.iter().any(|range| range.contains(character)))
}

fn code(text: &str) -> String {
    format!("\\texttt{{{}}}", tex(&text.split_whitespace().collect::<Vec<_>>().join(" ")))
}

fn bullets(items: &[String]) -> String {
    let items: String = items.iter().map(|item| format!("  \\item {item}\n")).collect();
    format!("\\begin{{itemize}}\n{items}\\end{{itemize}}\n")
}

fn input(schema: &Schema) -> String {
    let envelope = &schema.envelope;
    let opening = match (envelope.framing_for(1), &envelope.sentinel) {
        (Framing::Single, _) => "The input".into(),
        (Framing::Count, _) => "The first line holds the number of test cases. Each".into(),
        (_, Some(sentinel)) => {
            format!("Test cases follow each other up to the line {}. Each", code(&sentinel.line()))
        }
        (_, None) => "Test cases follow each other to the end of the input. Each".into(),
    };
    let sections = schema.sections.iter().map(|section| {
        let line = |fields: &[Field]| fields.iter().map(field).collect::<Vec<_>>().join(", ");
        let lines = schema.lines[section.lines.clone()]
            .iter()
            .map(|fields| line(&schema.fields[fields.clone()]));
        let lines = lines.collect::<Vec<_>>().join("; then a line with ");
        match &section.repeats {
            Some(count) => format!("{} times: a line with {lines}.", code(&count.text)),
            None => format!("A line with {lines}."),
        }
    });
    format!("{opening} consists of:\n{}", bullets(&sections.collect::<Vec<_>>()))
}

fn field(Field { name, kind, length, .. }: &Field) -> String {
    let (noun, detail) = match kind {
        FieldKind::Integer => ("integer", String::new()),
        FieldKind::Float(None) => ("real number", String::new()),
        FieldKind::Float(Some(decimals)) => {
            ("real number", format!(" (at most {decimals} decimals)"))
        }
        FieldKind::Word => ("word", String::new()),
        FieldKind::Line => ("text", " (the rest of the line)".into()),
    };
    match length {
        Length::One => format!("the {noun} {}{detail}", code(name)),
        Length::List(len) => format!("the {} {noun}s of {}{detail}", code(&len.text), code(name)),
        Length::Rest => format!("all the {noun}s of {}{detail}", code(name)),
    }
}

fn limits(ProblemFile { source, schema, settings, .. }: &ProblemFile) -> String {
    let Settings { solve, limits, judging, .. } = settings;
    let (envelope, mut items) = (&schema.envelope, Vec::new());
    let most = envelope.max_cases.filter(|_| envelope.framing_for(1) != Framing::Single);
    items
        .extend(most.map(|most| format!("There are {} to {most} test cases.", envelope.min_cases)));
    if let Some(solve) = solve {
        conditions(source, solve.opening_asserts(), "", &mut items);
    }
    if let Some(limits) = limits {
        conditions(source, &limits.body, "", &mut items);
    }
    for (amount, most) in &judging.totals {
        items.push(format!(
            "Over all test cases, {} adds up to at most {most}.",
            code(&amount.text)
        ));
    }
    for (name, condition) in &judging.groups {
        items.push(format!("In the group {}, {}.", code(name), code(&condition.text)));
    }
    if items.is_empty() {
        String::new()
    } else {
        format!("\nThe input keeps these limits:\n{}", bullets(&items))
    }
}

/// `context` says in which loops and branches `block` stands.
fn conditions(source: &Source, block: &[Statement], context: &str, items: &mut Vec<String>) {
    let spelt = |span: Span| code(&source.text[span.range()]);
    for statement in block {
        match statement {
            Statement::Assert { test, .. } => {
                items.extend(
                    test.conjuncts().iter().map(|part| format!("{context}{}", spelt(part.span))),
                );
            }
            Statement::For(each) => {
                let (target, iterable) = (spelt(each.target.span()), spelt(each.iterable.span));
                conditions(
                    source,
                    &each.body,
                    &format!("{context}for {target} in {iterable}: "),
                    items,
                );
            }
            Statement::If { arms, otherwise } => {
                let mut context = context.to_owned();
                for (test, body) in arms {
                    conditions(source, body, &format!("{context}if {}: ", spelt(test.span)), items);
                    context += &format!("unless {}: ", spelt(test.span));
                }
                conditions(source, otherwise, &context, items);
            }
            _ => {}
        }
    }
}

fn output(ProblemFile { schema, settings, .. }: &ProblemFile) -> String {
    let Settings { prefix, judging, .. } = settings;
    let is_single = schema.envelope.framing_for(1) == Framing::Single;
    let mut sentences =
        vec![format!("Print the answer{}.", if is_single { "" } else { " to each test case" })];
    match &prefix[..] {
        [only] if only.is_empty() => {}
        [only] => sentences.push(format!("Start it with {}.", code(only))),
        numbered => sentences.push(format!(
            "Start it with {}, where x counts the cases from 1.",
            code(&numbered.join("x"))
        )),
    }
    if let Some(Tolerance { absolute, relative }) = judging.tolerance {
        let errors = [("an absolute", absolute), ("a relative", relative)];
        let errors = errors
            .iter()
            .filter_map(|(kind, most)| Some(format!("{kind} error of at most {}", (*most)?)));
        sentences.push(format!("A number may have {}.", errors.collect::<Vec<_>>().join(" or ")));
    }
    if judging.ignore_case {
        sentences.push("Letters may be of either case.".into());
    }
    sentences
        .extend(judging.check.as_ref().map(|_| "If several answers are right, print any.".into()));
    sentences.join("\n")
}

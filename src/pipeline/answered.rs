//! A block in its turn, with the answers to it.

use super::worker::{Parcel, Worker};
use crate::lines::Position;

pub(crate) struct AnsweredBlock<'p, 'g> {
    pub text: &'p [u8],
    /// Where each answer ends, if the stages were asked to note it.
    pub answer_ends: &'p [usize],
    pub cases_before: u64,
    pub cases: u64,
    block: &'p [u8],
    start: crate::parse::Cursor,
    /// Of the block's first byte.
    position: Position,
    worker: &'p mut Worker<'g>,
}

impl<'p, 'g> AnsweredBlock<'p, 'g> {
    pub(super) fn new(
        parcel: &'p Parcel,
        cases_before: u64,
        position: Position,
        worker: &'p mut Worker<'g>,
    ) -> Self {
        let Parcel { block, sheet, cases, start, .. } = parcel;
        let (text, answer_ends) = (sheet.text.as_bytes(), &sheet.ends);
        Self {
            text,
            answer_ends,
            cases_before,
            cases: *cases,
            block: block.bytes(),
            start: *start,
            position,
            worker,
        }
    }
}

impl<'p> AnsweredBlock<'p, '_> {
    /// The text of the answer at `index`.
    pub fn answer(text: &'p [u8], ends: &[usize], index: usize) -> &'p [u8] {
        &text[index.checked_sub(1).map_or(0, |before| ends[before])..ends[index]]
    }

    /// The place and the text of the case at `index`.
    pub fn case(&mut self, index: usize) -> (Position, &'p [u8]) {
        let case = self.worker.parser.locate(self.block, self.start, index, 0, None).case;
        (self.position.after(&self.block[..case.start]), &self.block[case])
    }

    /// Its cases as a generator would have them. There are none if they have floats, which are
    /// read as they were spelt.
    pub fn drawn_cases(&mut self) -> Vec<crate::schema::Case> {
        let (schema, block, mut all) = (self.worker.parser.grammar.schema, self.block, Vec::new());
        if schema
            .fields
            .iter()
            .all(|field| !matches!(field.kind, crate::schema::FieldKind::Float(_)))
        {
            let Ok(()) = self.for_each_case::<std::convert::Infallible>(|cases, row, _| {
                all.push(schema.parsed_case(cases, row, block));
                Ok(())
            });
        }
        all
    }

    /// Its cases as a contest's test spells them.
    pub fn plain_input(&mut self) -> crate::emit::Text {
        let (schema, block, mut text) =
            (self.worker.parser.grammar.schema, self.block, crate::emit::Text::default());
        let Ok(()) = self.for_each_case::<std::convert::Infallible>(|cases, row, _| {
            text.push_case(schema, &schema.parsed_case(cases, row, block));
            Ok(())
        });
        text
    }

    /// The text of all its cases, with any columns in the layout's order.
    pub fn input(&mut self) -> std::borrow::Cow<'p, [u8]> {
        let Some(last) = (self.cases as usize).checked_sub(1) else { return Vec::new().into() };
        if self.worker.parser.grammar.selection.is_some() {
            return self.plain_input().as_bytes().to_vec().into();
        }
        let mut locate =
            |index| self.worker.parser.locate(self.block, self.start, index, 0, None).case;
        self.block[locate(0).start..locate(last).end].into()
    }

    /// The comma or semicolon between the cells of that text, if it has any.
    pub fn separator(&self) -> Option<u8> {
        let grammar = &self.worker.parser.grammar;
        grammar.separator.filter(|_| grammar.selection.is_none())
    }

    /// Parses the cases again, and shows `visit` each with its row in a chunk and its index.
    pub fn for_each_case<E>(
        &mut self,
        mut visit: impl FnMut(&crate::schema::Cases, usize, usize) -> Result<(), E>,
    ) -> Result<(), E> {
        let (Worker { parser, cases, .. }, mut cursor, mut first) =
            (&mut *self.worker, self.start, 0);
        while first < self.cases as usize
            && parser.fill(self.block, &mut cursor, self.cases as usize - first, cases).is_ok()
            && cases.rows() > 0
        {
            (0..cases.rows()).try_for_each(|row| visit(cases, row, first + row))?;
            first += cases.rows();
        }
        Ok(())
    }
}

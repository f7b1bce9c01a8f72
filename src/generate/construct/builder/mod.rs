//! Builds one case by a plan: at random, after another case, or the next of them all.

mod choice;
mod column;
mod edges;
mod intervals;
mod odometer;
mod repair;
mod scalars;
mod shapes;
mod text;

use super::plan::GenerationPlan;
use super::variables::{members, nesting};
use crate::generate::Profile;
use crate::generate::Reach;
use crate::generate::conditions::{Assignment, Strategy, StrategySet, themes};
use crate::generate::rng::Rng;
use crate::schema::{Case, Datum, Schema};
pub(super) use odometer::Odometer;
use shapes::ListStyle;

#[derive(Clone, Copy)]
pub(super) struct DrawOptions {
    pub profile: Profile,
    pub reach: Reach,
    /// The set of the variables that have the reach of a length.
    pub sizes: u64,
    pub motif: Option<usize>,
    /// The set of the variables that are to be as large as they can, or short of that by `slack`.
    pub largest: u64,
    pub slack: i128,
    /// How often the lone values are drawn with one theme.
    pub tries: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Mode {
    Random(DrawOptions),
    /// Stays as near to a model as it can. A list that has to be shorter loses items from `gap` on.
    Imitating {
        gap: usize,
        /// For the items that the model lacks.
        filler: Profile,
    },
    /// Takes each choice from the odometer, and mends nothing.
    Listing,
}

pub(super) struct Builder<'b> {
    plan: &'b GenerationPlan,
    schema: &'b Schema,
    pub values: Assignment<'b>,
    pub rng: Rng,
    /// It chooses shapes, and so a seed gives the same ones at any size.
    style: Rng,
    pub odometer: Odometer,
    mode: Mode,
    theme: StrategySet,
    list_style: ListStyle,
    /// The values so far that a strategy may stay close to.
    earlier: Vec<[i128; 1]>,
    /// By variable, the values that it took in an outermost list.
    rows: Vec<Vec<i64>>,
    /// By field, the ends of edges or of intervals, which are drawn together.
    drawn_ends: Vec<Option<Vec<i64>>>,
    /// About how many bytes the lists of the case take so far, and how many they may.
    pub bytes: usize,
    pub max_bytes: usize,
    /// A measure of time, which is the same on every machine.
    pub work: usize,
    /// The last variable that was left without a value.
    pub stuck: usize,
}

impl<'b> Builder<'b> {
    pub fn new(plan: &'b GenerationPlan, schema: &'b Schema) -> Self {
        Self {
            plan,
            schema,
            values: Assignment::new(&plan.draw_order),
            rng: Rng::new(0, 0),
            style: Rng::new(0, 0),
            odometer: Odometer::default(),
            mode: Mode::Listing,
            theme: &[],
            list_style: ListStyle::default(),
            earlier: Vec::new(),
            rows: vec![Vec::new(); plan.variables.len()],
            drawn_ends: vec![None; schema.fields.len()],
            bytes: 0,
            max_bytes: 0,
            work: 0,
            stuck: 0,
        }
    }

    /// The first `fields` of a case, which may yet break a condition that the plan lacks.
    pub fn build(&mut self, mode: Mode, model: Option<&[Datum]>, fields: usize) -> Option<Case> {
        let (profile, tries) = match mode {
            Mode::Random(DrawOptions { profile, tries, .. }) => (profile, tries),
            Mode::Imitating { filler, .. } => (filler, 1),
            Mode::Listing => (Profile::Small, 1),
        };
        self.style = Rng::new(self.rng.next_u64(), 0);
        (self.mode, self.theme, self.bytes) = (mode, self.rng.pick(themes(profile)), 0);
        self.pick_list_style();
        (0..tries).find(|&attempt| self.scalars(attempt, model, fields).is_some())?;
        let mut case = Vec::with_capacity(self.schema.fields.len());
        for field in 0..fields {
            self.draw_edges(field, model)?;
            self.draw_intervals(field)?;
            let datum = self.part(field, 0, model.map(|model| &model[field]))?;
            case.push(datum);
            self.separate_tuples(field, &mut case)?;
        }
        Some(case)
    }

    fn strategy(&mut self) -> Strategy {
        if let [only] = *self.theme { only } else { self.rng.pick(self.theme) }
    }

    /// What a field is within the current item of `level` lists.
    fn part(&mut self, index: usize, level: usize, model: Option<&Datum>) -> Option<Datum> {
        let (field, plan) = (&self.schema.fields[index], &self.plan.fields[index]);
        if level == nesting(field) {
            return Some(Datum::Number(self.values.get(index)));
        }
        let is_text = field.is_text() && level == field.depth();
        if let Some(word) = plan.word.filter(|_| is_text && !plan.words.is_empty()) {
            let text = &plan.words[self.values.get(word) as usize];
            if let Some(len) = plan.lens[level].1 {
                self.values.set(len, text.chars().count() as i128);
            }
            return Some(Datum::Text(text.clone()));
        }
        let len = usize::try_from(self.values.value(plan.lens[level].0)).ok()?;
        let is_innermost = level + 1 == nesting(field);
        self.bytes = self.bytes.saturating_add(len.saturating_mul(if is_innermost {
            plan.width
        } else {
            1
        }));
        self.work += len.min(self.max_bytes);
        if self.bytes > self.max_bytes {
            None
        } else if is_text {
            self.text(index, len, model).map(Datum::Text)
        } else if is_innermost {
            self.numbers(index, len, model).map(Datum::Numbers)
        } else {
            self.list(index, level, len, model).map(Datum::List)
        }
    }

    fn numbers(&mut self, field: usize, len: usize, model: Option<&Datum>) -> Option<Vec<i64>> {
        let model =
            if let Some(Datum::Numbers(numbers)) = model { Some(&numbers[..]) } else { None };
        match self.drawn_ends[field].take().filter(|ends| ends.len() == len) {
            Some(ends) => self.conclude(field, ends),
            None => {
                let model =
                    model.map(|model| self.fitted(model, len)).or_else(|| self.rearranged(field));
                self.column(field, len, model)
            }
        }
    }

    /// The items of the earlier field that `field` has to have in any order, if there is one.
    fn rearranged(&mut self, field: usize) -> Option<Vec<i64>> {
        let mut items = self.rows[self.plan.fields[field].original?].clone();
        if self.wants_plain() || self.rng.index(4) != 0 {
            self.rng.shuffle(&mut items);
        }
        Some(items)
    }

    /// A list of lists or of texts.
    fn list(
        &mut self,
        field: usize,
        level: usize,
        len: usize,
        model: Option<&Datum>,
    ) -> Option<Vec<Datum>> {
        let plan = &self.plan.fields[field];
        let models = match model {
            Some(Datum::List(items)) => Some(self.fitted(&items.iter().collect::<Vec<_>>(), len)),
            _ => None,
        };
        let is_of_texts =
            level + 1 == self.schema.fields[field].depth() && self.schema.fields[field].is_text();
        // What is drawn for all the items at once: which word each is, or else how long.
        let word = plan.word.filter(|_| is_of_texts && !plan.words.is_empty());
        let leader = word.or(plan.lens[level + 1].1);
        let lead = |item: &&Datum| {
            if word.is_some() { self.word_number(field, item) } else { item.len() as i64 }
        };
        let leads = match (leader, models.as_ref().map(|models| models.iter().map(lead).collect()))
        {
            (Some(leader), model) => self.column(leader, len, model)?,
            (None, _) => Vec::new(),
        };
        let mut items: Vec<Datum> = Vec::with_capacity(len);
        for position in 0..len {
            self.enter(level, position, plan.row_inputs);
            if let Some((leader, &lead)) = leader.zip(leads.get(position)) {
                self.values.set(leader, lead.into());
            }
            let model = models.as_ref().and_then(|models| models.get(position).copied());
            items.push(self.part(field, level + 1, model)?);
        }
        if is_of_texts && !matches!(self.mode, Mode::Listing) {
            self.arrange_texts(field, level, &mut items)?;
        }
        Some(items)
    }

    /// Goes to a position of a list at `level`, and gives the set `inputs` their values there.
    #[inline]
    fn enter(&mut self, level: usize, position: usize, inputs: u64) {
        if let Some(index) = self.plan.indices[level] {
            self.values.set(index, position as i128);
        }
        for input in members(if level == 0 { inputs } else { 0 }) {
            if let Some(&value) = self.rows[input].get(position) {
                self.values.set(input, value.into());
            }
        }
    }

    /// The items of a model that remain in a list of at most `len`.
    fn fitted<T: Copy>(&self, items: &[T], len: usize) -> Vec<T> {
        let gap = if let Mode::Imitating { gap, .. } = self.mode { gap.min(len) } else { len };
        let surplus = items.len().saturating_sub(len);
        let kept =
            items.iter().enumerate().filter(|(index, _)| !(gap..gap + surplus).contains(index));
        kept.map(|(_, &item)| item).collect()
    }
}

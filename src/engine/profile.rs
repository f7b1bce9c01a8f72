//! Which values a generator favours.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Profile {
    #[default]
    Mixed,
    Uniform,
    Small,
    Edges,
    Exhaustive,
}

impl Profile {
    pub const ALL: [Self; 5] =
        [Self::Mixed, Self::Uniform, Self::Small, Self::Edges, Self::Exhaustive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mixed => "mixed",
            Self::Uniform => "uniform",
            Self::Small => "small",
            Self::Edges => "edges",
            Self::Exhaustive => "exhaustive",
        }
    }
}

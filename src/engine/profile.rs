//! Which values a generator favours.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Profile {
    #[default]
    Mixed,
    Uniform,
    Small,
    Edges,
    Max,
    Exhaustive,
}

impl Profile {
    pub const ALL: [Self; 6] =
        [Self::Mixed, Self::Uniform, Self::Small, Self::Edges, Self::Max, Self::Exhaustive];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mixed => "mixed",
            Self::Uniform => "uniform",
            Self::Small => "small",
            Self::Edges => "edges",
            Self::Max => "max",
            Self::Exhaustive => "exhaustive",
        }
    }

    /// Whether its lists, texts and graphs are ever anything but random or at their largest.
    pub fn has_shapes(self) -> bool {
        matches!(self, Self::Mixed | Self::Small | Self::Edges)
    }

    /// Whether a seed's bytes never change, for a file of format 1.
    pub fn is_frozen(self) -> bool {
        matches!(self, Self::Uniform | Self::Exhaustive)
    }
}

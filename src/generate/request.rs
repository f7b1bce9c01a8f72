//! What a generator can be asked for.

/// A test that is not told how many cases to hold takes no more once it has this many bytes.
const USUAL_BYTES: usize = 16 << 20;

/// So many shapes are each worth a test of full size.
pub(crate) const MOTIFS: usize = 12;

/// Which of a problem's cases are wanted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Selection {
    /// The index of a group that they are in.
    pub group: Option<usize>,
    /// No absolute value or length is over it.
    pub max: Option<i128>,
    /// The index of the `generate_NAME` that builds them.
    pub generator: Option<usize>,
}

/// Which cases to write.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TestRequest {
    pub profile: Profile,
    pub seed: u64,
    /// `None` for as many as a test holds. For `exhaustive`, what [`TestGenerator::count_all`]
    /// returned.
    pub cases: Option<u64>,
    /// With no number of cases, it stops at about so many bytes.
    pub bytes: usize,
    /// The lists of one case take at most about so many.
    pub case_bytes: usize,
    pub reach: Reach,
    /// The number of a shape that its lists and graphs have, below [`MOTIFS`].
    pub motif: Option<usize>,
    /// `None` for one that suits the profile.
    pub spread: Option<Spread>,
    /// Without it, a case may fail a later `assert` of a native `solve`, which the caller has to
    /// run.
    pub runs_solve: bool,
}

impl TestRequest {
    pub fn new(profile: Profile, seed: u64, cases: Option<u64>) -> Self {
        Self {
            profile,
            seed,
            cases,
            bytes: USUAL_BYTES,
            case_bytes: usize::MAX,
            reach: Reach::ANY,
            motif: None,
            spread: None,
            runs_solve: true,
        }
    }
}

/// How far from the simplest that it may have a length, and any other value, is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reach {
    pub len: i128,
    pub value: i128,
}

impl Reach {
    pub const ANY: Self = Self { len: i128::MAX, value: i128::MAX };
}

/// How the cases of a test share what `MAX_TOTAL` allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spread {
    /// Each case may take all that is left.
    Free,
    /// The same, and its lists are as long as they can be.
    Large,
    /// Each takes about its share, which makes many tiny cases.
    Even,
    /// Most do, and a few may take half of what is left.
    Blend,
}

/// Which values are favoured.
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

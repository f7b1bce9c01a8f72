//! What the library reaches as `rt.NAME` and lowering does itself. `library/rt.pyi` says what each
//! does.

macro_rules! intrinsics {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(super) enum Intrinsic {
            $($variant,)*
        }

        impl Intrinsic {
            pub fn named(name: &str) -> Option<Self> {
                match name {
                    $($name => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}

intrinsics! {
    Absolute = "absolute",
    Adopt = "adopt",
    Advance = "advance",
    Append = "append",
    AsFloat = "as_float",
    AsInt = "as_int",
    Bind = "bind",
    BraceFormat = "brace_format",
    Byte = "byte",
    Character = "character",
    CheckPattern = "check_pattern",
    Claim = "claim",
    ClassName = "class_name",
    CopyFields = "copy_fields",
    Cursors = "cursors",
    Entry = "entry",
    EntryCount = "entry_count",
    Field = "field",
    Find = "find",
    GetAttribute = "get_attribute",
    GuessLength = "guess_length",
    HasField = "has_field",
    HasMethod = "has_method",
    HoldsOnly = "holds_only",
    IsA = "is_a",
    IsAlike = "is_alike",
    IsArray = "is_array",
    IsCharacter = "is_character",
    IsClass = "is_class",
    IsFixed = "is_fixed",
    IsHashed = "is_hashed",
    IsInstance = "is_instance",
    IsLive = "is_live",
    IsMapped = "is_mapped",
    IsNoted = "is_noted",
    IsScript = "is_script",
    IsSubclass = "is_subclass",
    IsWatched = "is_watched",
    ItemFor = "item_for",
    Keyword = "keyword",
    Lack = "lack",
    Length = "length",
    Like = "like",
    LoneCode = "lone_code",
    MakeRange = "make_range",
    MayBe = "may_be",
    MayHold = "may_hold",
    MixIn = "mix_in",
    Names = "names",
    NeedsEquality = "needs_equality",
    NeedsOrder = "needs_order",
    NeedsText = "needs_text",
    New = "new",
    Note = "note",
    Pair = "pair",
    Part = "part",
    Parts = "parts",
    Put = "put",
    QualifiedName = "qualified_name",
    Refuse = "refuse",
    RefuseKey = "refuse_key",
    Same = "same",
    Select = "select",
    SetAttribute = "set_attribute",
    SetField = "set_field",
    SetState = "set_state",
    SetValue = "set_value",
    Show = "show",
    Source = "source",
    SquareRoot = "square_root",
    State = "state",
    Stored = "stored",
    TakeFirst = "take_first",
    TakeLast = "take_last",
    TupleOf = "tuple_of",
    TypeOf = "type_of",
    Value = "value",
    View = "view",
    Watch = "watch",
}

impl Intrinsic {
    /// Whether it asks for the type of its first argument.
    pub fn is_type_test(self) -> bool {
        use Intrinsic::*;
        matches!(
            self,
            HasMethod
                | IsA
                | IsAlike
                | IsArray
                | IsCharacter
                | IsClass
                | IsFixed
                | IsInstance
                | IsMapped
        )
    }
}

/// Something that the runtime does for values unless they have methods of their own for it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    Text,
    /// With hashes.
    Equality,
    Order,
}

//! The list of the runtime's functions. `library/rt.pyi` declares those that the library calls.

use super::{array, cache, compare, format, io, math, pattern, repr, sort, table, text};
use crate::engine::native::raw::{
    Argument, Array, Context, Native, ParameterType, Returned, Str, Table, View, Word, call_native,
    natives,
};
use crate::engine::native::shape::Shape;

pub(in crate::engine::native) fn native(name: &str) -> Option<&'static Native> {
    NATIVES.iter().find(|native| native.name == name)
}

static NATIVES: &[Native] = natives! {
    array::new_array(Shape) -> Array;
    array::reserve(Array, Int) -> None;
    array::append_item(Array, View) -> None;
    array::append_slice(Array, Array, Int, Int, Int) -> None;
    array::append_table(Array, Int) -> None;
    array::append_range(Array, Int, Int, Int) -> None;
    array::repeat_items(Array, Int) -> None;
    array::reverse_items(Array) -> None;
    array::insert_item(Array, Int, View) -> None;
    array::splice(Array, Int, Int, Array) -> None;
    array::remove_items(Array, Int, Int) -> None;
    sort::sort(Array, Int, Int) -> None;

    table::new_table(Shape) -> Table;
    table::find(Table, View) -> Int;
    table::put(Table, View, Int) -> Size;
    table::find_integer(Table, Int) -> Int;
    table::put_integer(Table, Int, Int, Int) -> Size;
    table::remove_entry(Table, Int) -> None;
    table::clear_table(Table) -> None;
    table::first_entry(Table) -> Size;
    table::add_characters(Table, Str) -> None;
    cache::thread_cache(Table) -> Table;
    cache::freeze(View) -> None;
    table::key_error(View) -> None;

    compare::relate(View, View, Int) -> Bool;
    compare::relate_texts(Str, Str, Int) -> Bool;
    compare::relate_mixed(Int, Float, Int) -> Bool;

    text::join_two(Str, Str) -> Str;
    text::push_text(Str) -> None;
    text::finish_text() -> Str;
    text::join_all(Str, Array) -> Str;
    text::repeat_text(Str, Int) -> Str;
    text::slice_text(Str, Int, Int, Int) -> Str;
    text::count_characters(Str) -> Size;
    text::find_text(Str, Str, Int) -> Int;
    text::contains_text(Str, Str) -> Bool;
    text::count_text(Str, Str) -> Size;
    text::has_affix(Str, Str, Int) -> Bool;
    text::replace_text(Str, Str, Str, Int) -> Str;
    text::strip_text(Str, View, Int, Int) -> Str;
    text::split_text(Array, Str, View, Int, Int) -> None;
    text::split_lines(Array, Str) -> None;
    text::change_case(Str, Str) -> Str;
    text::has_class(Str, Str) -> Bool;
    text::code_of(Str) -> Int;
    text::character_of(Int) -> Str;
    text::parse_int(Str, Int) -> Int;
    text::parse_float(Str) -> Float;
    pattern::matches(Int, Str) -> Bool;
    repr::to_str(View) -> Str;
    repr::to_repr(View) -> Str;
    format::format_value(View, Str) -> Str;

    math::multiply(Int, Int) -> Int;
    math::floor_divide(Int, Int) -> Int;
    math::modulo(Int, Int) -> Int;
    math::true_divide(Int, Int) -> Float;
    math::to_float(Int) -> Float;
    math::power(Int, Int) -> Int;
    math::power_modulo(Int, Int, Int) -> Int;
    math::gcd(Int, Int) -> Int;
    math::isqrt(Int) -> Int;
    math::comb(Int, Int) -> Int;
    math::bit_length(Int) -> Int;
    math::bit_count(Int) -> Int;
    math::range_len(Int, Int, Int) -> Int;
    math::to_int(Float, Str) -> Int;
    math::round_float(Float, Int) -> Float;
    math::float_floor_divide(Float, Float) -> Float;
    math::float_modulo(Float, Float) -> Float;
    math::float_power(Float, Float) -> Float;
    math::float_function(Str, Float, Float) -> Float;

    io::print_integer(Int, Str) -> None;
    io::print_integer_line(Int) -> None;
    io::print_text_line(Str) -> None;
    io::print_value(View, Str) -> None;
    io::print_items(Array, Str) -> None;
    io::printed() -> Size;
    io::end_print(Str) -> None;
    io::next_token(Int) -> Str;
    io::token_to_int(Str) -> Int;
    io::token_to_float(Str) -> Float;
    io::random_below(Int) -> Int;
    io::note_branch(Int, Int) -> None;
    io::note_step(Int, Int) -> None;
    io::keep_global(View) -> None;
};

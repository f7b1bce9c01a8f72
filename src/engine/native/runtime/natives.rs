//! The list of the runtime's functions. `library/rt.pyi` declares those that the library calls.

use dashu_int::IBig;

use super::{
    Runtime, array, builder, compare, console, failure, float, format, host, integer, letters,
    math, memory, numerals, ordered_set, parse, pattern, print, python_hash, repr, search, sort,
    table, text,
};
use crate::engine::native::ir::{Native, ParameterKind};
use crate::engine::native::raw::{
    Argument, Array, ArrayMut, Integer, IntegerWord, ProductSum, Returned, Str, Table, TableMut,
    View, call_native, natives,
};

pub(crate) fn named(name: &str) -> Option<&'static Native> {
    ALL.iter().copied().find(|native| native.name == name)
}

natives! {
    memory::allocate(i64) -> usize;
    memory::make_room(ArrayMut) -> ();
    memory::wide_character(i64) -> Str;

    array::append_item(ArrayMut, View) -> ();
    array::append_slice(ArrayMut, Array, i64, i64, i64) -> ();
    array::assign_slice(ArrayMut, i64, i64, Array) -> ();
    array::append_table(ArrayMut, i64) -> ();
    array::append_range(ArrayMut, i64, i64, i64) -> ();
    array::repeat_items(ArrayMut, Integer) -> ();
    array::reverse_items(ArrayMut) -> ();
    array::insert_item(ArrayMut, i64, View) -> ();
    array::splice(ArrayMut, i64, i64, Array) -> ();
    array::remove_items(ArrayMut, i64, i64) -> ();
    sort::sort(ArrayMut, bool, bool) -> ();

    table::find(Table, View) -> Option<usize>;
    table::find_word(Table, View) -> Option<usize>;
    table::find_tuple(Table, View) -> Option<usize>;
    table::find_string(Table, View) -> Option<usize>;
    table::put(TableMut, View, bool) -> usize;
    table::put_word(TableMut, View, bool) -> usize;
    table::put_tuple(TableMut, View, bool) -> usize;
    table::put_string(TableMut, View, bool) -> usize;
    table::candidate(Table, Integer, i64) -> Option<usize>;
    table::put_new(TableMut, Integer, View) -> usize;
    table::remove_entry(TableMut, i64) -> ();
    table::first_entry(Table) -> usize;
    table::next_to_pop(TableMut) -> usize;
    table::keep_entries(TableMut, i64) -> ();
    table::clear_table(TableMut) -> ();
    table::take_keys(TableMut, TableMut) -> ();
    table::key_error(View) -> ();
    ordered_set::expect_keys(TableMut, i64) -> ();
    ordered_set::takes_slots_of(Table, Table) -> bool;
    ordered_set::put_in_slot(TableMut, Table, i64, View) -> ();
    ordered_set::tidy_set(TableMut) -> ();
    python_hash::hash_of(View) -> i64;
    python_hash::hash_of_tuple(Array) -> i64;
    python_hash::hash_of_set(Array) -> i64;

    compare::relate(View, View, i64) -> bool;
    compare::relate_texts(Str, Str, i64) -> bool;
    compare::relate_mixed(Integer, f64, i64) -> bool;

    text::join_two(Str, Str) -> Str;
    text::join_all(Str, Array) -> Str;
    builder::build_text(ArrayMut, Str, Str) -> ();
    builder::build_value(ArrayMut, View, Str) -> ();
    builder::join_built(Str, Array) -> Str;
    text::repeat_text(Str, Integer) -> Str;
    text::slice_text(Str, i64, i64, i64) -> Str;
    text::strip_text(Str, View, bool, bool) -> Str;
    text::distinct_characters(Str) -> Str;
    text::encode_text(Str) -> Str;
    text::decode_bytes(Str) -> Str;
    letters::change_case(Str, Str) -> Str;
    letters::has_class(Str, Str) -> bool;
    search::find_text(Str, Str, i64, i64, bool) -> Option<usize>;
    search::contains_text(Str, Str) -> bool;
    search::count_text(Str, Str, i64, i64) -> usize;
    search::has_affix(Str, Str, i64, i64, bool) -> bool;
    search::replace_text(Str, Str, Str, i64) -> Str;
    search::split_text(ArrayMut, Str, View, i64, bool) -> ();
    search::split_words(ArrayMut, Str) -> ();
    search::split_lines(ArrayMut, Str, bool) -> ();
    pattern::count_groups(Str, i64) -> usize;
    pattern::named_group(Str, i64, Str) -> Option<usize>;
    pattern::find_match(Str, i64, Str, i64, i64, i64) -> bool;
    pattern::group_bound(i64) -> Option<usize>;
    parse::parse_int(Str, i64) -> IntegerWord;
    parse::parse_float(Str) -> f64;
    numerals::append_integers(ArrayMut, Array) -> ();
    numerals::split_numbers(ArrayMut, Str, bool, bool) -> ();
    numerals::read_numbers(ArrayMut, i64, bool) -> ();
    numerals::read_all_numbers(ArrayMut, i64, bool) -> ();
    numerals::read_integer(i64) -> IntegerWord;
    numerals::parse_numeral(Integer) -> IntegerWord;
    repr::join_shown(Str, Array) -> Str;
    repr::to_str(View) -> Str;
    repr::to_repr(View) -> Str;
    repr::concatenate(View) -> Str;
    format::format_value(View, Str) -> Str;

    integer::add(Integer, Integer) -> IBig;
    integer::subtract(Integer, Integer) -> IBig;
    integer::multiply(Integer, Integer) -> IBig;
    integer::floor_divide(Integer, Integer) -> IBig;
    integer::modulo(Integer, Integer) -> IBig;
    integer::shift_left(Integer, Integer) -> IBig;
    integer::shift_right(Integer, Integer) -> IBig;
    integer::bit_and(Integer, Integer) -> IBig;
    integer::bit_or(Integer, Integer) -> IBig;
    integer::bit_xor(Integer, Integer) -> IBig;
    integer::order_integers(Integer, Integer) -> i64;
    integer::sum_modulo(ProductSum) -> IntegerWord;
    integer::power(Integer, Integer) -> IntegerWord;
    integer::power_modulo(Integer, Integer, Integer) -> IntegerWord;
    integer::gcd(Integer, Integer) -> IntegerWord;
    integer::isqrt(Integer) -> IntegerWord;
    integer::falling_product(Integer, i64) -> IBig;
    integer::comb(Integer, i64) -> IntegerWord;
    integer::bit_length(Integer) -> usize;
    integer::bit_count(Integer) -> usize;
    integer::limit_digits(i64) -> ();
    integer::to_float(Integer) -> f64;
    integer::true_divide(Integer, Integer) -> f64;

    float::to_int(f64, Str) -> IntegerWord;
    float::round_float(f64, i64) -> f64;
    float::float_floor_divide(f64, f64) -> f64;
    float::float_modulo(f64, f64) -> f64;
    float::float_power(f64, f64) -> f64;
    math::float_function(Str, f64, f64) -> f64;
    math::float_exponent(f64) -> i64;
    math::vector_norm(Array) -> f64;
    math::integer_logarithm(Str, Integer) -> f64;

    print::print_integer(Integer, Str) -> ();
    print::print_text(Str, Str) -> ();
    print::print_value(View, Str) -> ();
    print::print_bytes(Str) -> ();
    print::print_all(View, Str, Str) -> ();
    console::read_input() -> Str;
    console::read_line(bool) -> Str;
    console::read_many(i64, bool) -> Str;
    console::read_ready(i64) -> Str;
    console::input_size() -> usize;
    console::flush_output() -> ();
    console::withhold_output(Str) -> ();
    console::run_cases(i64, View) -> usize;
    console::write_error(Str) -> ();
    console::is_terminal(i64) -> bool;
    console::argument_count() -> usize;
    console::argument(i64) -> Str;
    console::fresh_seed() -> usize;
    console::clock() -> f64;

    failure::failure_class() -> Option<usize>;
    failure::failure_message() -> Str;
    failure::take_failure() -> usize;
    failure::fail_with(i64, Str, i64) -> ();
    host::next_token(bool) -> Str;
    host::token_to_int(Str) -> IntegerWord;
    host::token_to_float(Str) -> f64;
    host::random_below(Integer) -> IntegerWord;
    host::rest_of_line() -> Str;
    host::probe(i64, View, View, View) -> bool;
    host::replacement() -> IntegerWord;
}

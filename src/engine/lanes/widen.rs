//! Which fields need 128 bits.

use super::graph::{Graph, Node, Operation, Range};
use crate::engine::arithmetic::{Binary, Unary};
use crate::schema::{Schema, Width};

/// The values that the parser lets through.
pub(super) fn field_ranges(schema: &Schema) -> Vec<Range> {
    schema.fields.iter().map(|field| Range::of_bits(if field.wide { 127 } else { 63 })).collect()
}

/// Gives 128 bits to each field that is compared with something that may not fit in 64.
pub(super) fn widen_fields(schema: &mut Schema, graph: &Graph, comparisons: &[[Node; 2]]) {
    // A field that has become wide widens those that it is compared with.
    loop {
        let mut fields = fields_facing_wide_values(schema, graph, comparisons);
        fields.retain(|&field| !schema.fields[field].wide);
        if fields.is_empty() {
            return;
        }
        for field in fields {
            schema.fields[field].wide = true;
        }
    }
}

fn fields_facing_wide_values(
    schema: &Schema,
    graph: &Graph,
    comparisons: &[[Node; 2]],
) -> Vec<usize> {
    let (narrowed, copies) = graph.specialise(field_ranges(schema), comparisons.as_flattened());
    let is_wide = |copy: Node| narrowed.range(copy).width() == Width::W128;
    let mut facing = Vec::new();
    for (&[left, right], &[left_copy, right_copy]) in comparisons.iter().zip(copies.as_chunks().0) {
        if is_wide(right_copy) {
            facing.push(left);
        }
        if is_wide(left_copy) {
            facing.push(right);
        }
    }
    fields_bounded_with(graph, facing)
}

/// The fields that `nodes` are, or are the `abs`, `min` or `max` of.
fn fields_bounded_with(graph: &Graph, mut nodes: Vec<Node>) -> Vec<usize> {
    let (mut fields, mut seen) = (Vec::new(), vec![false; graph.len()]);
    while let Some(node) = nodes.pop() {
        if std::mem::replace(&mut seen[node.index()], true) {
            continue;
        }
        match *graph.operation(graph.unbounded(node)) {
            Operation::Field(field) => fields.push(field),
            Operation::Unary(Unary::Abs, operand) => nodes.push(operand),
            Operation::Binary(Binary::Min | Binary::Max, operands) => nodes.extend(operands),
            _ => {}
        }
    }
    fields
}

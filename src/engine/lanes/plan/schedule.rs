//! Chooses each operation's lanes and register.

use foldhash::HashMap;

use super::demand::{Demand, demands};
use super::fuse::fuse;
use super::{Action, ColumnInstruction, Operand, Plan};
use crate::engine::arithmetic::{Binary, Reciprocal, Unary, checked};
use crate::engine::lanes::graph::{Graph, Node, Operation};
use crate::schema::{Width, with_lane};

pub(super) fn schedule(
    mut graph: Graph,
    field_width: Width,
    outputs: &[Node],
    required: &[Node],
) -> Plan {
    // A comparison is required directly, without a column for its result.
    let mut comparisons = Vec::new();
    for condition in required.iter().flat_map(|&node| graph.conjuncts(node)).collect::<Vec<_>>() {
        comparisons.push(match *graph.operation(condition) {
            Operation::Binary(
                relation @ (Binary::Less | Binary::AtMost | Binary::Equal | Binary::Unequal),
                operands,
            ) => (relation, operands),
            _ => (Binary::Unequal, [condition, Node::ZERO]),
        });
    }
    // Each is checked as soon as its operands exist, which frees their registers.
    comparisons.sort_by_key(|&(_, [a, b])| a.max(b));
    comparisons.dedup();
    let compared = comparisons.iter().flat_map(|(_, operands)| operands);
    let demands = demands(&graph, compared.chain(outputs).copied());

    let mut scheduler = Scheduler {
        graph: &graph,
        instructions: Vec::new(),
        constants: Vec::new(),
        made: HashMap::default(),
        copies: HashMap::default(),
    };
    let mut comparisons = comparisons.into_iter().peekable();
    for node in graph.nodes() {
        if demands[node.index()] != Demand::Never {
            scheduler.compute(node, demands[node.index()], field_width);
        }
        while let Some((relation, operands)) = comparisons.next_if(|&(_, [a, b])| a.max(b) == node)
        {
            let width = scheduler.width_for(&operands, &operands);
            scheduler.push(Action::Require(relation), width, &operands);
        }
    }
    let outputs = outputs.iter().map(|&node| {
        let width = graph.range(node).width();
        (scheduler.operand(node, width), width)
    });
    let mut outputs: Vec<_> = outputs.collect();
    let mut instructions = fuse(scheduler.instructions, &outputs);
    let registers = allocate(&mut instructions, &mut outputs);
    Plan { constants: scheduler.constants, instructions, outputs, registers }
}

/// Gives each instruction a register of its own, numbered as the instruction is.
struct Scheduler<'g> {
    graph: &'g Graph,
    instructions: Vec<ColumnInstruction>,
    constants: Vec<(i128, Width)>,
    made: HashMap<Node, (Operand, Width)>,
    copies: HashMap<(Node, Width), Operand>,
}

impl Scheduler<'_> {
    fn compute(&mut self, node: Node, demand: Demand, field_width: Width) {
        use Binary::*;
        let operation = self.graph.operation(node);
        let mut operands = operation.operands();
        // The low bits of some results depend only on the low bits of their operands.
        let exact = match operation {
            Operation::Binary(Add | Subtract | Multiply | And | Or | Xor, _)
            | Operation::Select(_) => vec![node],
            _ => [operands, &[node]].concat(),
        };
        let mut width = self.narrowest(&exact);
        let action = match *operation {
            Operation::Constant(_) | Operation::Bounded(..) => return,
            Operation::Field(field) => {
                self.made.insert(node, (Operand::Field(field), field_width));
                return;
            }
            Operation::Unary(operation, _) => Action::Unary(operation),
            Operation::Binary(operation @ (Divide | Modulo), [_, divisor]) => {
                match self.graph.value(divisor) {
                    Some(divisor @ 2..) => {
                        operands = &operands[..1];
                        let reciprocal =
                            Reciprocal::new(divisor as u128, with_lane!(width, T => T::BITS));
                        if operation == Divide {
                            Action::DivideBy(reciprocal)
                        } else {
                            Action::ModuloBy(reciprocal, divisor)
                        }
                    }
                    _ => Action::Binary(operation),
                }
            }
            Operation::Binary(Power, [base, _]) => match self.graph.value(base) {
                Some(base @ (..=-2 | 2..)) => {
                    operands = &operands[1..];
                    Action::LookUp(
                        (0..).map_while(|exponent| checked(Power, base, exponent)).collect(),
                    )
                }
                _ => Action::Binary(Power),
            },
            Operation::Binary(operation @ (Multiply | Gcd), _) => Action::Binary(operation),
            Operation::Binary(operation, _) => {
                width = self.width_for(&exact, operands);
                Action::Binary(operation)
            }
            Operation::Fits(operation, _) => Action::Fits(operation),
            Operation::Select(_) => Action::Select,
            Operation::PowerModulo(_) => Action::PowerModulo,
            Operation::LookUp(ref table, _) => Action::LookUp(table.clone()),
        };
        let result = match demand {
            Demand::Where(condition, truth) if condition < node && is_costly(&action) => {
                let result = self.push(action, width, &[operands, &[condition]].concat());
                if let Some(last) = self.instructions.last_mut() {
                    last.guard = Some(truth);
                }
                result
            }
            _ => self.push(action, width, operands),
        };
        self.made.insert(node, (result, width));
    }

    fn narrowest(&self, exact: &[Node]) -> Width {
        exact.iter().map(|&node| self.graph.range(node).width()).max().unwrap_or(Width::W32)
    }

    /// For a cheap operation, which costs less in 64 bits than narrowing all its operands would.
    fn width_for(&self, exact: &[Node], operands: &[Node]) -> Width {
        let made = operands.iter().filter_map(|&node| self.made.get(&self.graph.unbounded(node)));
        let at_hand = made.map(|&(_, width)| width).min().filter(|&width| width == Width::W64);
        self.narrowest(exact).max(at_hand.unwrap_or(Width::W32))
    }

    fn push(&mut self, action: Action, width: Width, operands: &[Node]) -> Operand {
        let operands = operands.iter().map(|&node| self.operand(node, width)).collect();
        self.append(action, width, operands)
    }

    fn append(&mut self, action: Action, width: Width, operands: Vec<Operand>) -> Operand {
        let register = self.instructions.len();
        self.instructions.push(ColumnInstruction {
            action,
            width,
            operands,
            guard: None,
            register,
        });
        Operand::Register(register)
    }

    /// A column with the value of `node` in lanes of `width`.
    fn operand(&mut self, node: Node, width: Width) -> Operand {
        let node = self.graph.unbounded(node);
        match (self.made.get(&node).copied(), self.copies.get(&(node, width))) {
            (Some((operand, made)), _) if made == width => operand,
            (_, Some(&copy)) => copy,
            (Some((operand, _)), None) => {
                let copy = self.append(Action::Convert, width, vec![operand]);
                *self.copies.entry((node, width)).or_insert(copy)
            }
            (None, None) => {
                let copy = Operand::Constant(self.constants.len());
                self.constants.push((self.graph.range(node).low, width));
                *self.copies.entry((node, width)).or_insert(copy)
            }
        }
    }
}

/// Whether it takes much longer than a look at its condition.
fn is_costly(action: &Action) -> bool {
    use Binary::{Divide, Gcd, Modulo, Power};
    matches!(
        action,
        Action::Binary(Divide | Modulo | Power | Gcd)
            | Action::Unary(Unary::Isqrt)
            | Action::Fits(_)
            | Action::PowerModulo
    )
}

/// Lets instructions share a register once its last reader is done, so that few stay in L1.
/// Returns how many there are.
fn allocate(instructions: &mut [ColumnInstruction], outputs: &mut [(Operand, Width)]) -> usize {
    let written = instructions.last().map_or(0, |last| last.register + 1);
    let mut last_reader: Vec<_> = (0..written).collect();
    let reads = instructions
        .iter()
        .flat_map(|each| each.operands.iter().map(|&operand| (operand, each.register)));
    for (operand, reader) in reads.chain(outputs.iter().map(|&(operand, _)| (operand, usize::MAX)))
    {
        if let Operand::Register(writer) = operand {
            last_reader[writer] = reader;
        }
    }
    let (mut assigned, mut free, mut registers) = (vec![0; written], Vec::new(), 0);
    for instruction in instructions {
        let index = instruction.register;
        for operand in &mut instruction.operands {
            if let Operand::Register(writer) = *operand {
                *operand = Operand::Register(assigned[writer]);
                if last_reader[writer] == index {
                    last_reader[writer] = usize::MAX;
                    free.push(assigned[writer]);
                }
            }
        }
        instruction.register = free.pop().unwrap_or(registers);
        registers = registers.max(instruction.register + 1);
        assigned[index] = instruction.register;
        if last_reader[index] == index {
            free.push(instruction.register);
        }
    }
    for (operand, _) in outputs {
        if let Operand::Register(writer) = operand {
            *writer = assigned[*writer];
        }
    }
    registers
}

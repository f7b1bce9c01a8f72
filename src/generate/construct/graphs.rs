//! Trees and other graphs, whose vertices count from 0.

use foldhash::HashSet;

use crate::generate::rng::Rng;

pub(super) type Edge = [usize; 2];

#[derive(Clone, Copy)]
pub(super) struct GraphShape {
    /// What its first edges form. Without one, they are random unless they have to connect it.
    tree: Option<Tree>,
    arrows: Arrows,
    /// Whether its labels and edges are shuffled, and whether the root then keeps its label.
    is_scrambled: bool,
    keeps_root: bool,
    /// Whether its edges stay within two parts, which leaves it disconnected however dense it is.
    is_split: bool,
}

/// Which way the edges point.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Arrows {
    Anywhere,
    /// Away from the root, with no cycle.
    Down,
    Up,
    /// Down, but for a last edge that goes back to the root.
    Around,
}

impl GraphShape {
    pub const PLAIN: Self = Self {
        tree: None,
        arrows: Arrows::Anywhere,
        is_scrambled: true,
        keeps_root: false,
        is_split: false,
    };

    pub fn any(rng: &mut Rng) -> Self {
        use Arrows::*;
        let tree = Some(rng.pick(&TREES)).filter(|_| rng.index(3) != 0);
        let (arrows, keeps_root) =
            (rng.pick(&[Anywhere, Anywhere, Down, Up, Around]), rng.index(2) == 0);
        Self { tree, arrows, is_scrambled: rng.index(8) != 0, keeps_root, is_split: tree.is_none() }
    }

    /// With each parent before its children.
    pub fn orderly(rng: &mut Rng) -> Self {
        Self { arrows: Arrows::Down, is_scrambled: false, ..Self::any(rng) }
    }

    pub fn of_motif(motif: usize, rng: &mut Rng) -> Self {
        use {Arrows::*, Tree::*};
        let shapes = [
            (Path, Down),
            (Star, Anywhere),
            (Path, Anywhere),
            (Path, Around),
            (Binary, Down),
            (Path, Up),
            (Broom, Anywhere),
            (Caterpillar, Anywhere),
        ];
        match motif.checked_sub(1).map(|index| shapes.get(index)) {
            None => Self::PLAIN,
            Some(None) => Self::any(rng),
            Some(Some(&(tree, arrows))) => {
                Self { tree: Some(tree), arrows, keeps_root: true, ..Self::PLAIN }
            }
        }
    }
}

#[derive(Clone, Copy)]
enum Tree {
    Random,
    /// Random, but each vertex hangs from one of the last few.
    Deep,
    Path,
    Star,
    Caterpillar,
    Broom,
    Binary,
}

const TREES: [Tree; 8] = {
    use Tree::*;
    [Random, Deep, Path, Path, Star, Caterpillar, Broom, Binary]
};

/// Sets of vertices that can be joined.
struct Components(Vec<usize>);

impl Components {
    fn new(vertices: usize) -> Self {
        Self((0..vertices).collect())
    }

    fn leader(&mut self, mut vertex: usize) -> usize {
        while self.0[vertex] != vertex {
            self.0[vertex] = self.0[self.0[vertex]];
            vertex = self.0[vertex];
        }
        vertex
    }

    /// The second's leader leads both. Returns whether they were apart.
    fn join(&mut self, edge: Edge) -> bool {
        let [this, that] = edge.map(|vertex| self.leader(vertex));
        self.0[this] = that;
        this != that
    }
}

pub(super) struct GraphBuilder<'r> {
    pub rng: &'r mut Rng,
    pub vertices: usize,
    pub edges: usize,
    pub is_simple: bool,
    pub is_connected: bool,
}

fn key([a, b]: Edge) -> Edge {
    [a.min(b), a.max(b)]
}

impl GraphBuilder<'_> {
    pub fn draw(&mut self, shape: GraphShape) -> Option<Vec<Edge>> {
        let tree = shape.tree.unwrap_or(Tree::Random);
        let spanned = match shape.tree {
            _ if self.is_connected => self.vertices,
            None => 0,
            Some(_) => self.vertices.min(self.edges + usize::from(shape.arrows != Arrows::Around)),
        };
        if spanned > self.edges + 1 {
            return None;
        }
        let mut edges: Vec<_> =
            (1..spanned).map(|child| [self.parent(tree, child, spanned), child]).collect();
        let closes = shape.arrows == Arrows::Around && spanned > 3 && edges.len() < self.edges;
        let closing = closes.then(|| [spanned - 1, 0]).filter(|it| !edges.contains(&key(*it)));
        edges.extend(closing);
        let (first_random, border) = (
            edges.len(),
            if shape.is_split && spanned == 0 { self.rng.index(self.vertices) } else { 0 },
        );
        self.fill(&mut edges, border)?;
        edges[first_random..].iter_mut().for_each(|edge| *edge = key(*edge));
        for edge in &mut edges {
            match shape.arrows {
                Arrows::Anywhere => edge.swap(0, self.rng.index(2)),
                Arrows::Up => edge.reverse(),
                Arrows::Down | Arrows::Around => {}
            }
        }
        if shape.is_scrambled {
            self.scramble(&mut edges, shape.keeps_root);
        }
        Some(edges)
    }

    fn parent(&mut self, tree: Tree, child: usize, vertices: usize) -> usize {
        let spine = vertices.div_ceil(2);
        match tree {
            Tree::Random => self.rng.index(child),
            Tree::Deep => child - 1 - self.rng.index(child.min(4)),
            Tree::Star => 0,
            Tree::Binary => (child - 1) / 2,
            Tree::Caterpillar if child >= spine => child - spine,
            Tree::Broom if child >= spine => spine - 1,
            Tree::Path | Tree::Caterpillar | Tree::Broom => child - 1,
        }
    }

    /// Adds random edges until there are enough, across `border` only if it has to.
    fn fill(&mut self, edges: &mut Vec<Edge>, border: usize) -> Option<()> {
        let missing = self.edges.saturating_sub(edges.len());
        if missing == 0 {
            return Some(());
        }
        let pairs = |vertices: usize| vertices as u128 * vertices.saturating_sub(1) as u128 / 2;
        let (vertices, wanted) = (self.vertices, self.edges as u128);
        let border = if pairs(border) + pairs(vertices - border) >= wanted { border } else { 0 };
        let possible = pairs(border) + pairs(vertices - border);
        let part_of = |vertex: usize| if vertex < border { 0..border } else { border..vertices };
        let mut seen: HashSet<_> = edges.iter().copied().map(key).collect();
        if self.is_simple && possible < 3 * wanted {
            let all = (0..vertices).flat_map(|b| (part_of(b).start..b).map(move |a| [a, b]));
            let mut absent: Vec<_> = all.filter(|edge| !seen.contains(edge)).collect();
            self.rng.shuffle(&mut absent);
            edges.extend(absent.get(..missing)?);
        }
        while edges.len() < self.edges && vertices > 0 {
            let a = self.rng.index(vertices);
            let edge = [a, part_of(a).start + self.rng.index(part_of(a).len())];
            if !self.is_simple || (edge[0] != edge[1] && seen.insert(key(edge))) {
                edges.push(edge);
            }
        }
        Some(())
    }

    /// Shuffles the labels and the edges. The root is where solutions start.
    fn scramble(&mut self, edges: &mut [Edge], keeps_root: bool) {
        // A graph with few edges may have very many vertices, and then its labels are random.
        if self.vertices <= 4 * edges.len() + 4 {
            let mut labels: Vec<_> = (0..self.vertices).collect();
            let kept = usize::from(keeps_root);
            self.rng.shuffle(&mut labels[kept.min(self.vertices)..]);
            edges.iter_mut().for_each(|edge| *edge = edge.map(|vertex| labels[vertex]));
        }
        self.rng.shuffle(edges);
    }

    /// A graph like `model`. Surplus vertices and edges are those from `gap` on.
    pub fn imitate(&mut self, mut model: Vec<Edge>, gap: usize) -> Option<Vec<Edge>> {
        self.contract(&mut model, gap);
        let mut seen = HashSet::default();
        model.retain(|&edge| !self.is_simple || (edge[0] != edge[1] && seen.insert(key(edge))));

        // The edges nearest after the gap are the first to go, unless they hold the graph together.
        let gap = gap.min(self.edges).min(model.len());
        let by_worth: Vec<_> = (0..gap).chain((gap..model.len()).rev()).collect();
        let (mut is_kept, mut links) = (vec![false; model.len()], Vec::new());
        if self.is_connected {
            if self.vertices > self.edges + 1 {
                return None;
            }
            let mut components = Components::new(self.vertices);
            by_worth.iter().for_each(|&index| is_kept[index] = components.join(model[index]));
            links.extend(
                (1..self.vertices).map(|vertex| [0, vertex]).filter(|&edge| components.join(edge)),
            );
        }
        let room = self.edges - if self.is_connected { self.vertices.saturating_sub(1) } else { 0 };
        let spare: Vec<_> =
            by_worth.into_iter().filter(|&index| !is_kept[index]).take(room).collect();
        for index in spare {
            is_kept[index] = true;
        }
        let kept =
            model.into_iter().zip(is_kept).filter_map(|(edge, is_kept)| is_kept.then_some(edge));
        let mut edges = kept.chain(links).collect();
        self.fill(&mut edges, 0).map(|()| edges)
    }

    /// Merges each surplus vertex into a neighbour, which keeps a path a path.
    fn contract(&self, edges: &mut Vec<Edge>, gap: usize) {
        let old = edges.iter().flatten().map(|&vertex| vertex + 1).max().unwrap_or(0);
        let gap = gap.min(self.vertices);
        let surplus = gap..gap + old.saturating_sub(self.vertices);
        if old <= 4 * edges.len() + 4 {
            let mut components = Components::new(old);
            edges.retain(|&edge| {
                let [a, b] = edge.map(|vertex| components.leader(vertex));
                let merger = [[a, b], [b, a]].into_iter().find(|[gone, _]| surplus.contains(gone));
                merger.map(|merger| components.join(merger)).is_none()
            });
            edges.iter_mut().for_each(|edge| *edge = edge.map(|vertex| components.leader(vertex)));
        }
        edges.retain(|edge| !edge.iter().any(|vertex| surplus.contains(vertex)));
        for vertex in edges.iter_mut().flatten().filter(|vertex| **vertex >= surplus.end) {
            *vertex -= surplus.len();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_graph_is_as_simple_and_as_connected_as_was_asked() {
        let rng = &mut Rng::new(0, 0);
        for _ in 0..3000 {
            let (is_simple, is_connected) = (rng.index(2) == 0, rng.index(2) == 0);
            let vertices = 2 + rng.index(9);
            let fewest = if is_connected { vertices - 1 } else { 0 };
            let edges = fewest + rng.index(vertices * (vertices - 1) / 2 - fewest + 1);
            let shape = [
                GraphShape::any(rng),
                GraphShape::orderly(rng),
                GraphShape::of_motif(rng.index(12), rng),
            ][rng.index(3)];
            let mut builder = GraphBuilder { rng, vertices, edges, is_simple, is_connected };
            let graph = builder.draw(shape).unwrap();
            assert_eq!(graph.len(), edges);
            let proper: HashSet<_> =
                graph.iter().filter(|[a, b]| a != b).copied().map(key).collect();
            assert!(!is_simple || proper.len() == edges, "{graph:?}");
            let mut components = Components::new(vertices);
            let joins = graph.iter().filter(|&&edge| components.join(edge)).count();
            assert!(!is_connected || joins == vertices - 1, "{graph:?}");
        }
    }
}

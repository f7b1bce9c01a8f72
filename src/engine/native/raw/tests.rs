//! The allocator, against a plain list of the cells that are in use.

use std::ops::Range;

use super::space::{Content, SizeClass, Space};
use crate::random::Random;

#[test]
fn each_length_gets_the_least_class_that_holds_it() {
    let cell_len = |len| SizeClass::of(len, Content::Plain).map(SizeClass::cell_len);
    for len in 1..=1 << 20 {
        let own = cell_len(len).unwrap();
        assert!(
            len <= own && own < len + 16.max(len / 4 + 1) && cell_len(own) == Some(own),
            "{len}"
        );
    }
    assert_eq!(cell_len((1 << 20) + 1), None);
}

fn take(space: &mut Space, len: usize, content: Content) -> Range<usize> {
    match SizeClass::of(len, content) {
        Some(class) => space.take_run(class, true).unwrap(),
        None => space.take_large(len, content).unwrap(),
    }
}

#[test]
fn cells_never_overlap_and_only_marked_ones_outlive_a_sweep() {
    let (mut space, mut random, mut cells) = (Space::new(), Random::new(1), Vec::new());
    for _ in 0..40 {
        for _ in 0..300 {
            let (bits, content) =
                (random.below(22), [Content::Plain, Content::Scanned][random.below(2)]);
            let most = 1 << if random.one_in(8) { bits } else { bits / 2 };
            let len = 1 + random.below(most);
            cells.push((take(&mut space, len, content), content));
            assert!(cells[cells.len() - 1].0.len() >= len);
        }
        cells.sort_by_key(|(cell, _)| cell.start);
        assert!(cells.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start));

        let dead: Vec<_> = cells.extract_if(.., |_| random.below(3) > 0).collect();
        for kept @ (cell, _) in &cells {
            let inside = cell.start + random.below(cell.len());
            assert_eq!(space.find(inside, true).as_ref(), Some(kept));
            assert_eq!(space.find(cell.start, true), None);
        }
        // SAFETY: nothing reads or writes the cells.
        let live = unsafe { space.sweep(false) };
        assert_eq!(live, cells.iter().map(|(cell, _)| cell.len()).sum::<usize>());
        assert!(dead.iter().all(|(cell, _)| space.find(cell.start, false).is_none()));
    }
}

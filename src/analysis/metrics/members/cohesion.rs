//! How much the methods of a class share its fields.

use super::outline::{ClassOutline, Cohesion, FieldKind, MethodOutline};

/// `used` holds, for each method of the file, the distinct fields of its class that it uses.
pub(super) fn cohesion(
    class: &ClassOutline,
    methods: &[MethodOutline],
    used: &[Vec<u32>],
) -> Cohesion {
    let own = || class.methods.iter().map(|&id| (&methods[id as usize], &used[id as usize]));
    let is_declared = |field: &u32| class.fields[*field as usize].kind == FieldKind::Declared;
    let all: Vec<Vec<u32>> = (own().filter(|(method, _)| !method.is_initializer()))
        .map(|(_, fields)| fields.iter().copied().filter(is_declared).collect())
        .collect();
    let visible: Vec<Vec<u32>> = (own().filter(|(method, _)| method.is_visible()))
        .map(|(method, fields)| if method.is_initializer() { Vec::new() } else { fields.clone() })
        .collect();

    let field_count = class.fields.len();
    let declared = (0..field_count as u32).filter(is_declared).count();
    let possible_uses = declared * all.len();
    let uses: usize = all.iter().map(Vec::len).sum();
    let share = |linked| (visible.len() > 1).then(|| linked as f32 / pairs(visible.len()) as f32);
    Cohesion {
        lcom: pairs(all.len()).saturating_sub(2 * sharing_pairs(&all, field_count)),
        lcom_star: match possible_uses {
            0 => (declared == 0).then_some(0.0),
            _ => Some((possible_uses - uses) as f32 / possible_uses as f32),
        },
        tight: share(sharing_pairs(&visible, field_count)),
        loose: share(connected_pairs(&visible, field_count)),
    }
}

fn pairs(items: usize) -> u64 {
    items as u64 * items.saturating_sub(1) as u64 / 2
}

/// Pairs of methods that use a field in common. Takes them 64 at a time, with a bit for each.
fn sharing_pairs(methods: &[Vec<u32>], field_count: usize) -> u64 {
    let mut users = vec![0u64; field_count];
    let mut links = 0;
    for batch in methods.chunks(64) {
        users.fill(0);
        for (bit, fields) in batch.iter().enumerate() {
            fields.iter().for_each(|&field| users[field as usize] |= 1 << bit);
        }
        for fields in methods {
            let partners = fields.iter().fold(0, |all, &field| all | users[field as usize]);
            links += u64::from(partners.count_ones());
        }
    }
    let self_links = methods.iter().filter(|fields| !fields.is_empty()).count() as u64;
    (links - self_links) / 2
}

/// Joins the fields that one method uses, and counts the methods of each group of fields.
fn connected_pairs(methods: &[Vec<u32>], field_count: usize) -> u64 {
    fn root(parents: &mut [u32], mut field: u32) -> usize {
        while parents[field as usize] != field {
            parents[field as usize] = parents[parents[field as usize] as usize];
            field = parents[field as usize];
        }
        field as usize
    }
    let mut parents: Vec<u32> = (0..field_count as u32).collect();
    for pair in methods.iter().flat_map(|fields| fields.windows(2)) {
        let (first, second) = (root(&mut parents, pair[0]), root(&mut parents, pair[1]));
        parents[second] = first as u32;
    }
    let mut sizes = vec![0; field_count];
    for &field in methods.iter().filter_map(|fields| fields.first()) {
        sizes[root(&mut parents, field)] += 1;
    }
    sizes.into_iter().map(pairs).sum()
}

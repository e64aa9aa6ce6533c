//! Which bones and muscles an attachment may join, from its lists of names.

use std::sync::Arc;

use wildmatch::WildMatch;

use crate::error::{Result, invalid, suggestion};
use crate::geometry::Parts;
use crate::layers::supports::Supports;
use crate::params::Names;

/// Which of `names` a pattern stands for. `*` is any text and `?` any one character.
pub(super) fn matches<'a>(
    pattern: &str,
    names: impl Iterator<Item = &'a String> + Clone,
    param: &str,
) -> Result<Vec<bool>> {
    let matcher = WildMatch::new(pattern);
    let found: Vec<bool> = names.clone().map(|name| matcher.matches(name)).collect();
    match found.contains(&true) {
        true => Ok(found),
        false => Err(invalid!(
            "'{param}' names '{pattern}', which matches nothing; {}",
            suggestion(pattern, names.map(String::as_str))
        )),
    }
}

pub(super) struct Selection {
    /// Per muscle: whether it allows each muscle, and then each part of each support.
    allowed: Vec<Arc<[bool]>>,
    /// Where each support's parts start in those.
    starts: Vec<usize>,
}

impl Selection {
    /// Without `bones`, the lists name muscles alone.
    pub fn new(include: &Names, exclude: &Names, muscles: &Parts, bones: Option<&Supports>) -> Result<Self> {
        let (mut names, mut starts): (Vec<&String>, _) = (muscles.names.iter().collect(), Vec::new());
        for support in bones.iter().flat_map(|bones| &bones.0) {
            starts.push(names.len());
            names.extend(&support.part_names);
        }
        let any_of = |lists: &Names, muscle: Option<&String>| {
            let list = muscle.and_then(|muscle| lists.per_part.get(muscle)).unwrap_or(&lists.whole);
            list.iter().try_fold(vec![false; names.len()], |named, pattern| {
                let found = matches(pattern, names.iter().copied(), lists.param.name())?;
                Ok(named.into_iter().zip(found).map(|(named, found)| named || found).collect::<Vec<_>>())
            })
        };
        let allowed_for = |muscle: Option<&String>| -> Result<Arc<[bool]>> {
            let (mut included, excluded) = (any_of(include, muscle)?, any_of(exclude, muscle)?);
            // A list that names only bones says nothing about muscles, and the other way round.
            let (of_muscles, of_bones) = included.split_at_mut(muscles.names.len());
            [of_muscles, of_bones].into_iter().filter(|kind| !kind.contains(&true)).for_each(|kind| kind.fill(true));
            Ok(included.into_iter().zip(excluded).map(|(included, excluded)| included && !excluded).collect())
        };
        [include, exclude]
            .iter()
            .try_for_each(|lists| muscles.check_names(lists.param.name(), lists.per_part.keys()))?;
        let shared = allowed_for(None)?;
        let allowed = muscles.names.iter().map(|muscle| {
            let has_own = include.per_part.contains_key(muscle) || exclude.per_part.contains_key(muscle);
            if has_own { allowed_for(Some(muscle)) } else { Ok(shared.clone()) }
        });
        Ok(Self { allowed: allowed.collect::<Result<_>>()?, starts })
    }

    /// Whether the lists let a muscle have this attachment at all.
    fn has(&self, muscle: u32) -> bool {
        self.allowed[muscle as usize][muscle as usize]
    }

    pub fn joins_bone(&self, muscle: u32, bones: &Supports, support: usize, triangle: u32) -> bool {
        self.has(muscle) && self.allowed[muscle as usize][self.starts[support] + bones.part(support, triangle)]
    }

    pub fn joins_muscles(&self, first: u32, second: u32) -> bool {
        first != second
            && self.allowed[first as usize][second as usize]
            && self.allowed[second as usize][first as usize]
    }
}

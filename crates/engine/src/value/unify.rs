//! Which types convert to which, and the one type that several can share.

use std::collections::HashSet;

use foldhash::fast::FixedState;

use super::Type;

impl Type {
    /// The type that values of all these types may convert to. `any` in the result is settled by the values.
    pub(crate) fn unify(types: &[Type]) -> Option<Type> {
        unify(types.iter())
    }

    /// Whether some value of this type converts to `to`.
    pub(crate) fn converts_to(&self, to: &Type) -> bool {
        use Type::*;
        match (self, to) {
            (Any, _) | (_, Any) | (Bool | Number, String) | (String, Bool | Number) => true,
            (List(from) | Set(from), List(to) | Set(to)) | (Map(from), Map(to)) => from.converts_to(to),
            (Tuple(_), List(element) | Set(element)) | (Object(_), Map(element)) => match **element {
                Any if self.parts().next().is_none() => true,
                Any => unify(self.parts())
                    .is_some_and(|shared| shared != Any || matches!(to, Map(_)) || self.parts().all(|ty| *ty == Any)),
                _ => self.parts().all(|part| part.converts_to(element)),
            },
            (Tuple(from), Tuple(to)) => {
                from.len() == to.len() && from.iter().zip(to.iter()).all(|(from, to)| from.converts_to(to))
            }
            (Object(_), Object(wanted)) => {
                wanted.iter().all(|to| self.attribute(&to.name).map_or(to.optional, |from| from.converts_to(&to.ty)))
            }
            (Map(from), Object(wanted)) => wanted.iter().all(|to| to.optional || from.converts_to(&to.ty)),
            _ => self == to,
        }
    }

    /// This constraint as the type of a value: nothing is optional, and `any` is what `actual` has in its place.
    pub(crate) fn filled_from(&self, actual: &Type) -> Type {
        let element = |element: &Type| element.filled_from(&unify(actual.parts()).unwrap_or(Type::Any));
        match self {
            Type::Any => actual.clone(),
            Type::Bool | Type::Number | Type::String => self.clone(),
            // A copy would spell out each part that is shared.
            _ if !self.has_optional() && (!self.has_any() || *actual == Type::Any || actual == self) => self.clone(),
            Type::List(inner) => Type::list(element(inner)),
            Type::Set(inner) => Type::set(element(inner)),
            Type::Map(inner) => Type::map(element(inner)),
            Type::Tuple(wanted) => {
                let found = actual.parts().chain(std::iter::repeat(&Type::Any));
                Type::tuple(wanted.iter().zip(found).map(|(wanted, found)| wanted.filled_from(found)))
            }
            Type::Object(wanted) => Type::object(wanted.iter().map(|wanted| {
                let found = actual.attribute(&wanted.name).or(actual.element()).unwrap_or(&Type::Any);
                (wanted.name.clone(), wanted.ty.filled_from(found))
            })),
        }
    }

    /// The types directly inside this one.
    pub(crate) fn parts(&self) -> impl Iterator<Item = &Type> {
        let elements = if let Type::Tuple(elements) = self { &elements[..] } else { &[] };
        let attributes = if let Type::Object(attributes) = self { &attributes[..] } else { &[] };
        self.element().into_iter().chain(elements).chain(attributes.iter().map(|attribute| &attribute.ty))
    }
}

fn unify<'a>(types: impl Iterator<Item = &'a Type>) -> Option<Type> {
    unify_all(types.collect())
}

fn unify_all(mut types: Vec<&Type>) -> Option<Type> {
    types.dedup();
    if types.len() > 2 {
        let mut seen = HashSet::with_hasher(FixedState::default());
        types.retain(|ty| seen.insert(*ty));
    }
    let first = *types.iter().find(|ty| ***ty != Type::Any).or(types.first())?;
    if types.len() == 1 {
        return Some(first.clone());
    }
    let is_kind = |ty: &Type| std::mem::discriminant(ty) == std::mem::discriminant(first);
    if !first.is_primitive() && types.iter().all(|ty| is_kind(ty) || **ty == Type::Any) {
        return if types.contains(&&Type::Any) { Some(Type::Any) } else { unify_one_kind(&types, first) };
    }
    let has = |test: fn(&Type) -> bool| types.iter().any(|ty| test(ty));
    if has(|ty| matches!(ty, Type::Tuple(_))) && has(|ty| matches!(ty, Type::Object(_))) {
        return None;
    }
    if types.iter().all(|ty| matches!(ty, Type::List(_) | Type::Tuple(_)))
        && let Some(list) = unify_with_structures(&types, Type::list)
    {
        return Some(list);
    }
    if types.iter().all(|ty| matches!(ty, Type::Map(_) | Type::Object(_)))
        && let Some(map) = unify_with_structures(&types, Type::map)
    {
        return Some(map);
    }
    let mut candidates = types.clone();
    candidates.retain(|ty| !matches!(ty, Type::Tuple(_)));
    candidates.sort_by_key(|ty| preference(ty));
    candidates.into_iter().find(|candidate| accepts(candidate, &types)).cloned()
}

fn accepts(candidate: &Type, types: &[&Type]) -> bool {
    types.iter().all(|ty| ty.converts_to(candidate))
}

/// Lower for the type that loses less: a string before a number, a list before a set, and `any` last.
fn preference(ty: &Type) -> (u8, u8) {
    let rank = |ty: &Type| match ty {
        Type::String | Type::List(_) | Type::Map(_) => 0,
        Type::Any => 2,
        _ => 1,
    };
    (rank(ty), std::iter::successors(ty.element(), |ty| ty.element()).last().map_or(0, rank))
}

fn unify_one_kind(types: &[&Type], first: &Type) -> Option<Type> {
    let collection = match first {
        Type::List(_) | Type::Tuple(_) => Type::list,
        Type::Set(_) => Type::set,
        _ => Type::map,
    };
    let same_shape = types.iter().all(|ty| match (ty, first) {
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len(),
        (Type::Object(a), Type::Object(b)) => a.iter().map(|a| &a.name).eq(b.iter().map(|b| &b.name)),
        _ => false,
    });
    if same_shape {
        let mut rows: Vec<_> = types.iter().map(|ty| ty.parts()).collect();
        let columns = first.parts().map(|_| unify_all(rows.iter_mut().filter_map(Iterator::next).collect()));
        let columns = columns.collect::<Option<Vec<Type>>>()?;
        let structure = match first {
            Type::Object(attributes) => Type::object(attributes.iter().map(|it| it.name.clone()).zip(columns)),
            _ => Type::tuple(columns),
        };
        if accepts(&structure, types) {
            return Some(structure);
        }
    }
    unify_parts(types, collection)
}

/// A collection of the type that everything inside `types` shares.
fn unify_parts(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let unified = collection(unify(types.iter().flat_map(|ty| ty.parts()))?);
    accepts(&unified, types).then_some(unified)
}

/// Lists with tuples, or maps with objects: the structures become one collection first.
fn unify_with_structures(types: &[&Type], collection: fn(Type) -> Type) -> Option<Type> {
    let (mut collections, structures): (Vec<&Type>, Vec<&Type>) = types.iter().partition(|ty| ty.element().is_some());
    let merged = unify_parts(&structures, collection)?;
    collections.push(&merged);
    unify_all(collections)
}

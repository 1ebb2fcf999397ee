//! Numbers values and objects by where they appear, so that names do not tell programs apart.

use std::sync::Arc;

use relive_ir::{LocalId, Value};

use super::{Head, Names, Program, as_object, as_value};
use crate::effects::{Object, Objects};

impl Program {
    /// The same program without its unused objects, and whether every number stayed as it was.
    /// Gives `None` if a value is defined twice, or is used and not defined.
    pub(crate) fn renumbered(mut self, parameters: usize) -> Option<(Program, bool)> {
        let values = self.values_in_order(parameters)?;
        let objects = self.objects_in_order();
        let values_stay = values.iter().copied().eq(0..self.names.values.len());
        let objects_stay = objects
            .iter()
            .map(|object| object.0)
            .eq(0..self.slots().len());
        if values_stay && objects_stay {
            return Some((self, true));
        }
        let new_value = inverse(values.iter().copied(), self.names.values.len());
        let new_object = inverse(objects.iter().map(|object| object.0), self.slots().len());
        let rename = |old: LocalId| LocalId(new_value[old.index()] as u32);
        let slots = objects
            .iter()
            .map(|object| self.slots()[object.0].clone())
            .collect();
        self.tree.head = Arc::new(Head::Function(slots));
        self.tree.walk_mut(&mut |head| {
            let head = Arc::make_mut(head);
            head.rename_objects(|old| Object(new_object[old.0]));
            head.rename_results(rename);
            head.edit_operands(|operand| {
                if let Some(old) = as_value(operand) {
                    operand.value = Value::Local(rename(old));
                }
            });
        });
        self.names = Arc::new(Names {
            values: values
                .iter()
                .map(|&old| self.names.values[old].clone())
                .collect(),
            objects: objects
                .iter()
                .map(|old| self.names.objects[old.0].clone())
                .collect(),
            regions: self.names.regions.clone(),
        });
        Some((self, false))
    }

    fn values_in_order(&self, parameters: usize) -> Option<Vec<usize>> {
        let mut order: Vec<_> = (0..parameters).collect();
        self.tree
            .walk(&mut |head| head.for_each_result(|id| order.push(id.index())));
        let mut defined = vec![false; self.names.values.len()];
        let mut valid = order
            .iter()
            .all(|&id| !std::mem::replace(&mut defined[id], true));
        self.tree.walk(&mut |head| {
            head.for_each_operand(|operand| {
                valid &= as_value(operand).is_none_or(|id| defined[id.index()])
            });
        });
        valid.then_some(order)
    }

    /// Accesses count before markers, so that moving a marker seldom changes a number.
    fn objects_in_order(&self) -> Vec<Object> {
        let (mut order, mut seen) = (Vec::new(), Objects::NONE);
        let mut meet = |object: Object| {
            if !seen.contains(object) {
                seen |= Objects::of(object);
                order.push(object);
            }
        };
        self.tree.walk(&mut |head| {
            head.for_each_operand(|operand| as_object(operand).into_iter().for_each(&mut meet))
        });
        self.tree
            .walk(&mut |head| head.effects().objects().iter().for_each(&mut meet));
        order
    }
}

fn inverse(order: impl Iterator<Item = usize>, length: usize) -> Vec<usize> {
    let mut positions = vec![0; length];
    order
        .enumerate()
        .for_each(|(new, old)| positions[old] = new);
    positions
}

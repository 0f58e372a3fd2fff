//! Lets a stage notice the silence of a stream's members, without checking more than the pipeline uses.

use penstock_model::{
    invocation::{InputStream, Watch},
    schema::Field,
};

use super::{liveness::Needs, offer::each_field};

/// Members are told apart by their key. Where only that needs it, an event that lacks it is no dead letter.
pub fn watch(input: &mut InputStream, watch: Watch, needs: &Needs) {
    let mut needs = needs.clone();
    needs.add(&watch.member);
    let unused = needs.unused(&input.fields, "");
    input.unused.retain(|name| !unused.contains(name));
    relax(&mut input.fields, "", &input.unused);
    (input.unused, input.watch) = (unused, Some(watch));
}

/// Lets the named fields, and all inside them, have any value of their type, or none.
fn relax(fields: &mut [Field], prefix: &str, names: &[String]) {
    for field in fields {
        let name = format!("{prefix}{}", field.name);
        if names.contains(&name) {
            each_field(std::slice::from_mut(field), &mut |it| {
                (it.optional, it.range, it.one_of) = (true, None, vec![])
            });
        } else {
            relax(&mut field.fields, &format!("{name}."), names);
        }
    }
}

//! The names of method rows, as CK spells them: `put/2[java.lang.String,int[]]`.

use super::table::Table;
use super::ty::Ty;
use super::typer::Typer;
use crate::analysis::metrics::members::{Dialect, MethodKind, MethodOutline, Variance};

pub(super) fn signature(typer: &mut Typer, method: &MethodOutline) -> String {
    let members = typer.members;
    if let MethodKind::Initializer(number) = method.kind {
        return format!("(initializer {number})");
    }
    let mut text = format!("{}/{}", members.name(method.name), method.parameters.len);
    if members.dialect == Dialect::Java {
        let types: Vec<_> = members.list(method.parameters).iter().map(|&p| typer.ty(p)).collect();
        spell_list(typer.table, &members.package, &types, ['[', ']'], &mut text);
    }
    text
}

fn spell_list(table: &Table, package: &str, types: &[Ty], brackets: [char; 2], text: &mut String) {
    for (position, ty) in types.iter().enumerate() {
        text.push(if position == 0 { brackets[0] } else { ',' });
        spell(table, package, ty, text);
    }
    text.extend((!types.is_empty()).then_some(brackets[1]));
}

fn spell(table: &Table, package: &str, ty: &Ty, text: &mut String) {
    match ty {
        Ty::Primitive(primitive) => text.push_str(primitive.name()),
        Ty::Class(class, _) if table.is_local(*class) => {}
        Ty::Class(class, _) => {
            let name = table.class(*class).name;
            let outer = table
                .enclosing_instance(*class)
                .filter(|&outer| !table.header(outer).variables.is_empty());
            let (outer_name, own) = name.split_at(outer.and(name.rfind('$')).unwrap_or(name.len()));
            text.push_str(&outer_name.replace('$', "."));
            // `Outer<T>.Inner`
            let variables = outer.map_or(&[][..], |outer| &table.header(outer).variables);
            spell_list(table, package, variables, ['<', '>'], text);
            text.push_str(&own.replace('$', "."));
        }
        // CK puts a library's class in the file's package. So do we, so that the rows join.
        Ty::Missing(name, _) if !name.contains('.') && !package.is_empty() => {
            text.extend([package, ".", name]);
        }
        Ty::Missing(name, _) | Ty::Variable(name, _) => text.push_str(name),
        Ty::Array(element) => {
            spell(table, package, element, text);
            text.push_str("[]");
        }
        Ty::Wildcard(variance @ (Variance::Extends | Variance::Super), bound) => {
            text.push_str(if *variance == Variance::Super { "? super " } else { "? extends " });
            spell(table, package, bound, text);
        }
        _ => text.push('?'),
    }
    spell_list(table, package, ty.arguments(), ['<', '>'], text);
}

//! Reads the header and the body of a class, when each is first needed.

use super::class::{Body, CONSTRUCTOR, Class, Header, Method, MethodId, Origin};
use super::jdk;
use super::table::{MAX_ANCESTORS, Table};
use super::ty::{Bindings, ClassId, Ty, arguments};
use crate::analysis::metrics::members::{
    ClassKind, ClassOutline, Dialect, FieldKind, List, MethodKind, modifier,
};

/// The name under which Java's constructors are listed.
impl<'p> Table<'p> {
    pub(super) fn class(&self, class: ClassId) -> &Class<'p> {
        &self.classes[class as usize]
    }

    pub(super) fn outline(&self, class: ClassId) -> Option<&'p ClassOutline> {
        let Origin::Project { file, index } = self.class(class).origin else { return None };
        Some(&self.members(file).classes[index as usize])
    }

    /// Whether it is declared in a method or an expression.
    pub(super) fn is_local(&self, class: ClassId) -> bool {
        self.outline(class).is_some_and(|outline| outline.is_local)
    }

    fn written_list(&self, file: u32, list: List) -> Vec<Ty<'p>> {
        self.members(file).list(list).iter().map(|&term| self.written(file, term)).collect()
    }

    /// None for a class of the project whose header has not been read yet.
    pub(super) fn known_header(&self, class: ClassId) -> Option<&Header<'p>> {
        match self.class(class).origin {
            Origin::Project { .. } => self.class(class).header.get(),
            Origin::Jdk(_) => Some(self.header(class)),
        }
    }

    pub(super) fn header(&self, class: ClassId) -> &Header<'p> {
        self.class(class).header.get_or_init(|| match self.class(class).origin {
            Origin::Project { file, index } => self.read_header(file, index),
            Origin::Jdk(entry) => jdk::header(self, entry),
        })
    }

    fn read_header(&self, file: u32, index: u32) -> Header<'p> {
        let members = self.members(file);
        let outline = &members.classes[index as usize];
        let implied = |name, given| {
            let class =
                self.jdk_class("java.lang", name).filter(|_| members.dialect == Dialect::Java);
            class.map(|class| Ty::Class(class, given))
        };
        let itself = [Ty::raw(self.class_id(file, index))];
        Header {
            is_interface: matches!(outline.kind, ClassKind::Interface | ClassKind::Annotation),
            variables: self.written_list(file, outline.type_variables),
            parent: match outline.kind {
                ClassKind::Enum => implied("Enum", arguments(itself.into_iter())),
                ClassKind::Record => implied("Record", None),
                ClassKind::Annotation => {
                    self.jdk_class("java.lang.annotation", "Annotation").map(Ty::raw)
                }
                _ => outline.parent.map(|parent| self.written(file, parent)),
            },
            interfaces: self.written_list(file, outline.interfaces),
        }
    }

    /// What the variables of a type's class stand for in it. In a raw type, their bounds.
    pub(super) fn bindings(&self, ty: &Ty<'p>) -> Bindings<'p> {
        let variables = ty.class().map_or(&[][..], |class| &self.header(class).variables);
        let bind = |(position, variable): (usize, &Ty<'p>)| {
            let given = ty.arguments().get(position).cloned();
            (variable.variable_name(), given.unwrap_or_else(|| self.erase(variable)))
        };
        variables.iter().enumerate().map(bind).collect()
    }

    /// The class whose instance an instance of this one belongs to.
    pub(super) fn enclosing_instance(&self, class: ClassId) -> Option<ClassId> {
        let Origin::Project { file, .. } = self.class(class).origin else { return None };
        let outline = self.outline(class)?;
        let outer = self.class_id(file, outline.outer?);
        let is_inner = outline.kind == ClassKind::Class
            && !outline.is_local
            && outline.modifiers & modifier::STATIC == 0;
        (is_inner && !self.header(outer).is_interface).then_some(outer)
    }

    /// Its own, or those of an enclosing instance.
    pub(super) fn has_type_variables(&self, class: ClassId) -> bool {
        let around = std::iter::successors(Some(class), |&class| self.enclosing_instance(class));
        around.take(MAX_ANCESTORS).any(|class| !self.header(class).variables.is_empty())
    }

    pub(super) fn is_raw(&self, ty: &Ty) -> bool {
        matches!(ty, Ty::Class(class, None) if !self.header(*class).variables.is_empty())
    }

    /// A supertype as `heir` has it, given how the class of `heir` declares it.
    pub(super) fn inherited(&self, heir: &Ty<'p>, declared: &Ty<'p>) -> Ty<'p> {
        match declared.arguments() {
            [] => declared.clone(),
            _ if self.is_raw(heir) => declared.without_arguments(),
            _ => declared.substitute(&self.bindings(heir)).bounded_in_size(),
        }
    }

    /// The class itself, its superclasses, then its interfaces, in terms of its own variables.
    pub(super) fn ancestors(&self, class: ClassId) -> &[Ty<'p>] {
        self.class(class).ancestors.get_or_init(|| {
            let header = self.header(class);
            let mut all = vec![Ty::Class(class, arguments(header.variables.iter().cloned()))];
            let add = |all: &mut Vec<Ty<'p>>, heir: usize, declared: &Ty<'p>| {
                let is_known = |known: &Ty| known.class() == declared.class();
                if all.len() < MAX_ANCESTORS
                    && declared.class().is_some()
                    && !all.iter().any(is_known)
                {
                    all.push(self.inherited(&all[heir], declared));
                }
            };
            let header_at = |all: &[Ty<'p>], at: usize| Some(self.header(all.get(at)?.class()?));
            let mut at = 0;
            while let Some(header) = header_at(&all, at) {
                header.parent.iter().for_each(|parent| add(&mut all, at, parent));
                at += 1;
            }
            let object = self.object.map(Ty::raw);
            object.iter().filter(|_| !header.is_interface).for_each(|root| add(&mut all, 0, root));
            at = 0;
            while let Some(header) = header_at(&all, at) {
                header.supertypes().for_each(|supertype| add(&mut all, at, supertype));
                at += 1;
            }
            object.iter().for_each(|root| add(&mut all, 0, root));
            all
        })
    }

    /// Empty unless the type is a class.
    pub(super) fn ancestors_of(&self, ty: &Ty<'p>) -> &[Ty<'p>] {
        ty.class().map_or(&[], |class| self.ancestors(class))
    }

    pub(super) fn body(&self, class: ClassId) -> &Body<'p> {
        self.class(class).body.get_or_init(|| {
            let mut body = match self.class(class).origin {
                Origin::Project { file, index } => self.read_body(file, index),
                Origin::Jdk(entry) => jdk::body(self, entry),
            };
            body.methods.sort_by_key(|method| method.name);
            body.by_name.reserve(body.methods.len());
            for (index, method) in body.methods.iter().enumerate() {
                body.by_name.entry(method.name).or_insert(index..index).end += 1;
            }
            body
        })
    }

    /// The methods of a name that the class itself declares.
    pub(super) fn methods_named(&self, class: ClassId, name: &str) -> &[Method<'p>] {
        let body = self.body(class);
        &body.methods[body.by_name.get(name).cloned().unwrap_or_default()]
    }

    fn read_body(&self, file: u32, index: u32) -> Body<'p> {
        let members = self.members(file);
        let (outline, is_java) =
            (&members.classes[index as usize], members.dialect == Dialect::Java);
        let mut body = Body::default();
        body.methods.reserve_exact(outline.methods.len());
        for &id in &outline.methods {
            let method = &members.methods[id as usize];
            let is_constructor = is_java && method.kind == MethodKind::Constructor;
            body.methods.push(Method {
                name: if is_constructor { CONSTRUCTOR } else { members.name(method.key) },
                id: Some(MethodId { file, index: id }),
                variables: self.written_list(file, method.type_variables),
                parameters: self.written_list(file, method.parameters),
                returns: self.written(file, method.returns),
                is_variadic: method.is_variadic,
                is_static: method.modifiers & modifier::STATIC != 0,
                is_abstract: !method.has_body,
                is_private: !method.is_visible(),
            });
        }
        for field in &outline.fields {
            let (name, ty) = (members.name(field.name), self.written(file, field.of_type));
            let is_declared = |method: &Method| method.name == name && method.parameters.is_empty();
            if field.kind == FieldKind::Accessed && !body.methods.iter().any(is_declared) {
                body.methods.push(Method { name, returns: ty.clone(), ..Method::default() });
            }
            body.fields.insert(name, ty);
        }
        if is_java && outline.kind == ClassKind::Enum {
            let itself = Ty::raw(self.class_id(file, index));
            let implied = |name, parameters, returns| Method {
                name,
                parameters,
                returns,
                is_static: true,
                ..Method::default()
            };
            let text = self.string.map(Ty::raw).into_iter().collect();
            body.methods.push(implied("values", Vec::new(), itself.clone().array()));
            body.methods.push(implied("valueOf", text, itself));
        }
        body
    }

    /// The type of a field that a type declares or inherits.
    pub(super) fn field(&self, owner: &Ty<'p>, name: &str) -> Option<Ty<'p>> {
        self.ancestors_of(owner).iter().find_map(|ancestor| {
            let declared = self.body(ancestor.class()?).fields.get(name)?;
            Some(declared.substitute(&self.bindings(&self.inherited(owner, ancestor))))
        })
    }
}

//! What each kind of node means to CK's rules, indexed by tree-sitter's ids.

use std::sync::OnceLock;

use super::outline::Dialect;
use crate::code::lang::{Syntax, by_kind_name};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Construct {
    #[default]
    Other,
    Comment,

    Package,
    Import,
    Class,
    ClassBody,
    /// Holds members, but prints on no line of its own.
    BareBody,
    EnumConstant,
    Fields,
    Method,
    StaticInitializer,
    Parameter,
    Locals,
    Declarator,
    Resource,
    Resources,
    /// Binds a name to a type, and counts for nothing else.
    Pattern,
    Modifier,
    Annotation,
    AnnotationElement,

    Block,
    If,
    For,
    ForEach,
    While,
    Do,
    Switch,
    /// The statements of a case.
    CaseGroup,
    CaseRule,
    Case,
    Try,
    Catch,
    Synchronized,
    Labeled,
    Return,
    Throw,
    ExpressionStatement,

    Ternary,
    Binary,
    Unary,
    Assignment,
    Parenthesized,
    Cast,
    InstanceOf,
    Lambda,
    Call,
    StaticCall,
    FunctionCall,
    New,
    NewArray,
    FieldAccess,
    StaticFieldAccess,
    Index,
    MethodReference,
    ClassLiteral,
    /// A list that is printed with no space after its commas.
    TightList,

    TypeName,
    ScopedType,
    GenericType,
    ArrayType,
    Dimensions,
    AnnotatedType,
    Wildcard,

    Identifier,
    Variable,
    This,
    Super,
    Null,
    Boolean,
    Integer,
    Float,
    Character,
    Text,
    /// A keyword that CK's list of keywords misses.
    Word,

    Equality,
    Ordering,
    Plus,
    Arithmetic,
    Shift,
    Logical,
    /// `&` or `|`, alone or with `=`.
    Bitwise,
    Not,
    Semicolon,
    Comma,
    Colon,
    /// Printed with no space on either side.
    Dot,
    /// Printed with no space after it.
    Prefix,
    CloseBracket,
}

/// Node kinds, separated by spaces. A leading `'` marks a keyword or an operator.
type Table = &'static [(Construct, &'static str)];

const SHARED: Table = {
    use Construct::*;
    &[
        (For, "for_statement"),
        (While, "while_statement"),
        (Do, "do_statement"),
        (Catch, "catch_clause"),
        (Return, "return_statement"),
        (ExpressionStatement, "expression_statement"),
        (Binary, "binary_expression"),
        (Parenthesized, "parenthesized_expression"),
        (New, "object_creation_expression"),
        (Arithmetic, "'- '* '/ '%"),
        (Shift, "'<< '>> '>>>"),
        (Ordering, "'< '> '<= '>="),
        (Bitwise, "'& '| '&= '|="),
        (Semicolon, "';"),
    ]
};

const JAVA: Table = {
    use Construct::*;
    &[
        (Comment, "line_comment block_comment"),
        (Package, "package_declaration"),
        (Import, "import_declaration"),
        (
            Class,
            "class_declaration interface_declaration enum_declaration record_declaration
             annotation_type_declaration",
        ),
        (ClassBody, "class_body interface_body"),
        (BareBody, "enum_body enum_body_declarations annotation_type_body"),
        (EnumConstant, "enum_constant"),
        (Fields, "field_declaration constant_declaration"),
        (Method, "method_declaration constructor_declaration compact_constructor_declaration"),
        (StaticInitializer, "static_initializer"),
        (Parameter, "formal_parameter spread_parameter"),
        (Locals, "local_variable_declaration"),
        (Declarator, "variable_declarator"),
        (Resource, "resource"),
        (Resources, "resource_specification"),
        (Pattern, "type_pattern record_pattern_component"),
        (Modifier, "modifiers"),
        (Annotation, "annotation marker_annotation"),
        (AnnotationElement, "annotation_type_element_declaration"),
        (Block, "block constructor_body"),
        (If, "if_statement"),
        (ForEach, "enhanced_for_statement"),
        (Switch, "switch_expression"),
        (CaseGroup, "switch_block_statement_group"),
        (CaseRule, "switch_rule"),
        (Case, "'case"),
        (Try, "try_statement try_with_resources_statement"),
        (Synchronized, "synchronized_statement"),
        (Labeled, "labeled_statement"),
        (Throw, "throw_statement"),
        (Ternary, "ternary_expression"),
        (Unary, "unary_expression update_expression"),
        (Assignment, "assignment_expression"),
        (Cast, "cast_expression"),
        (InstanceOf, "instanceof_expression"),
        (Lambda, "lambda_expression"),
        (Call, "method_invocation"),
        (NewArray, "array_creation_expression"),
        (FieldAccess, "field_access"),
        (Index, "array_access"),
        (MethodReference, "method_reference"),
        (ClassLiteral, "class_literal"),
        (
            TightList,
            "argument_list type_arguments type_parameters array_initializer
             annotation_argument_list element_value_array_initializer inferred_parameters",
        ),
        (TypeName, "type_identifier integral_type floating_point_type boolean_type void_type"),
        (ScopedType, "scoped_type_identifier"),
        (GenericType, "generic_type"),
        (ArrayType, "array_type"),
        (Dimensions, "dimensions dimensions_expr"),
        (AnnotatedType, "annotated_type"),
        (Wildcard, "wildcard"),
        (Identifier, "identifier"),
        (This, "this"),
        (Super, "super"),
        (Null, "null_literal"),
        (Boolean, "true false"),
        (
            Integer,
            "decimal_integer_literal hex_integer_literal octal_integer_literal
             binary_integer_literal",
        ),
        (Float, "decimal_floating_point_literal hex_floating_point_literal"),
        (Character, "character_literal"),
        (Text, "string_literal"),
        (Word, "'assert 'enum 'record 'yield"),
        (Equality, "'== '!="),
        (Plus, "'+"),
        (Logical, "'&& '||"),
        (Not, "'!"),
        (Comma, "',"),
        (Colon, "':"),
        (Dot, "'. ':: '["),
        (Prefix, "'@ '~"),
        (CloseBracket, "'] '..."),
    ]
};

const PHP: Table = {
    use Construct::*;
    &[
        (Comment, "comment"),
        (Package, "namespace_definition"),
        (Import, "namespace_use_declaration"),
        (Class, "class_declaration interface_declaration trait_declaration enum_declaration"),
        (ClassBody, "declaration_list enum_declaration_list"),
        (Fields, "property_declaration const_declaration property_promotion_parameter"),
        (Method, "method_declaration function_definition"),
        (Parameter, "simple_parameter variadic_parameter"),
        (
            Modifier,
            "visibility_modifier static_modifier final_modifier abstract_modifier var_modifier",
        ),
        (Annotation, "attribute"),
        (Block, "compound_statement colon_block"),
        (If, "if_statement else_if_clause"),
        (ForEach, "foreach_statement"),
        (Switch, "switch_statement match_expression"),
        (CaseGroup, "case_statement default_statement"),
        (CaseRule, "match_conditional_expression"),
        (Try, "try_statement"),
        (Throw, "throw_expression"),
        (Ternary, "conditional_expression"),
        (
            Unary,
            "unary_op_expression update_expression error_suppression_expression clone_expression",
        ),
        (
            Assignment,
            "assignment_expression augmented_assignment_expression reference_assignment_expression",
        ),
        (Lambda, "anonymous_function arrow_function"),
        (Call, "member_call_expression nullsafe_member_call_expression"),
        (StaticCall, "scoped_call_expression"),
        (FunctionCall, "function_call_expression"),
        (FieldAccess, "member_access_expression nullsafe_member_access_expression"),
        (StaticFieldAccess, "scoped_property_access_expression class_constant_access_expression"),
        (TypeName, "named_type"),
        (Identifier, "name qualified_name relative_name relative_scope"),
        (Variable, "variable_name"),
        (Integer, "integer"),
        (Float, "float"),
        (Text, "string encapsed_string heredoc nowdoc"),
        (Equality, "'== '!= '=== '!== '<>"),
        (Plus, "'."),
        (Arithmetic, "'+ '**"),
        (Logical, "'&& '|| 'and 'or"),
    ]
};

pub(super) fn constructs(dialect: Dialect, syntax: &Syntax) -> &'static [Construct] {
    static LOADED: [OnceLock<Vec<Construct>>; 2] = [const { OnceLock::new() }; 2];
    LOADED[dialect as usize].get_or_init(|| {
        let own = if dialect == Dialect::Java { JAVA } else { PHP };
        let by_name = by_kind_name(SHARED.iter().chain(own));
        let kinds = syntax.kind_names();
        kinds.map(|kind| by_name.get(kind).copied().unwrap_or_default()).collect()
    })
}

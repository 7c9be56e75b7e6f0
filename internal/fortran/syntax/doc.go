// Package syntax parses Fortran 2018 and the common legacy extensions.
//
// The tree is declared in ast_unit.go, ast_decl.go, ast_stmt.go and ast_expr.go.
// The parse_*.go files read one statement at a time, straight from its text,
// because in fixed form only the grammar says where a word ends. The nest_*.go
// files build constructs and program units from those statements.
//
// Conventions:
//   - Names and keywords are in lower case.
//   - Every node has an exact span. A statement's span leaves out its label and
//     any trailing comment; a construct's ends after its end statement.
//   - An optional part that is absent is nil, "" or 0. Label 0 is no label.
//   - The parser knows nothing of symbols: a(i) is an Apply, whether a is an
//     array, a string, a function or a type.
//   - A statement that cannot be read is a BadStmt, which is no error by itself:
//     host code goes to gfortran as it was written.
//   - OpenACC lines are left as AccLine nodes, for package directive.
package syntax

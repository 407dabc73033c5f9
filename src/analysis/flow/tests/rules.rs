//! A rule on a field clears it only if it bounds the text.

use super::check;

#[test]
fn schemas() {
    let code = r#"import { exec } from "child_process";
        const Job = z.object({ name: z.string().max(80), kind: z.enum(["a", "b"]), tag: z.string().regex(/^[a-z]+$/) });
        app.post("/a", (req, res) => {
            const job = Job.parse(req.body);
            exec(job.name); // command
            exec(job.kind);
            exec(job.tag);
            const result = Job.safeParse(req.body);
            if (!result.success) return;
            exec(result.data.name); // command
            exec(result.data.kind);
        });"#;
    check(&[("a.js", code)]);
}

#[test]
fn form_requests() {
    let code = r#"<?php use Illuminate\Foundation\Http\FormRequest;
        class Search extends FormRequest {
            function rules() { return ['text' => 'required|string', 'sort' => ['required', Rule::in(['a'])]]; }
        }
        function list_all(Search $request) {
            DB::raw($request->text); // sql
            DB::raw($request->validated('text')); // sql
            DB::raw($request->validated()['sort']);
            DB::raw($request->input('sort'));
        }"#;
    check(&[("a.php", code)]);
}

#[test]
fn annotated_fields() {
    let code = r#"record Job(@NotBlank String name, @Pattern(regexp = "[a-z]+") String tag, @Pattern(regexp = ".+") String note) {}
        @RestController class Web { @PostMapping("/a") void a(@Valid @RequestBody Job job) {
            new FileWriter(job.name()); // path
            new FileWriter(job.tag());
            new FileWriter(job.note()); // path
        } }"#;
    check(&[("Web.java", code)]);
}

#[test]
fn forms_and_serialisers() {
    let code = "import os
from django import forms
class Job(forms.Form):
    name = forms.CharField()
    kind = forms.ChoiceField(choices=KINDS)
def view(request):
    form = Job(request.POST)
    if form.is_valid():
        os.system(form.cleaned_data['name']) # command
        os.system(form.cleaned_data['kind'])";
    check(&[("a.py", code)]);
}

#![cfg(feature = "typescript")]

use super::check;

#[test]
fn express() {
    check(&[(
        "a.js",
        r#"
        const { exec, execFile } = require('node:child_process');
        const fs = require('fs').promises, ejs = require('ejs');
        router.get('/a', (q, s) => {
            const { name, size = 1, nested: { dir } } = q.query;
            /a/.exec(name);
            exec(`ls ${dir}`); // command
            execFile('ls', [name]); // command-
            execFile('sh', ['-c', name]); // command
            exec('ls ' + size * 2);
            [name].map((it) => fs.readFile(it)); // path
            ejs.compile('<%= a %>')({ a: name });
            s.status(400).send('No ' + name); // html
            s.send({ name });
            db.query('SELECT a FROM b WHERE c = ?', [name]);
            sql`SELECT a FROM b WHERE c = ${name}`;
            function later() { eval(name); } // code
        });
        router.get('/b', (req, res) => eval(name));"#,
    )]);
}

#[test]
fn modules_of_every_style() {
    check(&[
        (
            "app.ts",
            r#"import run from './lib/run';
            import { save as keep, jobs } from '@/lib';
            const old = require('./lib/old.js');
            export async function POST(incoming: Request) {
                const body = await incoming.json();
                run(body.a); // code
                keep({ to: body.a }); // path
                keep({ to: 'a', text: body.a });
                jobs.start(body.a); // request
                old.go(body.a); // code
            }"#,
        ),
        ("lib/run.ts", "export default function (text: string) { return eval(text); }"),
        ("lib/index.ts", "export * from './files'; export { jobs } from './jobs';"),
        (
            "lib/files.ts",
            "import * as fs from 'fs'; export const save = ({ to, text }) => fs.writeFile(to, text);",
        ),
        (
            "lib/jobs.ts",
            "class Jobs { start(url) { fetch(url); } } export const jobs = new Jobs();",
        ),
        ("lib/old.js", "function go(a) { eval(a); } module.exports = { go };"),
    ]);
}

#[test]
fn nest_and_sveltekit() {
    check(&[
        (
            "a.controller.ts",
            r#"import { Reports } from './reports';
            import { ParseUUIDPipe } from '@nestjs/common';
            @Controller('a') export class A {
                constructor(private readonly reports: Reports) {}
                @Get(':id') one(@Param('id', ParseUUIDPipe) id: string, @Query('q') q: string) {
                    this.reports.find(id);
                    return this.reports.find(q); // sql
                }
            }"#,
        ),
        (
            "reports.ts",
            "export class Reports { find(q: string) { return this.prisma.$queryRawUnsafe(q); } }",
        ),
        (
            "routes/+page.server.ts",
            r#"import { redirect } from '@sveltejs/kit';
            export const load = async ({ url, params }) => {
                await fetch(`/api/${params.id}`);
                redirect(302, url.searchParams.get('to')); // redirect
            };"#,
        ),
    ]);
}

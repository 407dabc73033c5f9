//! The kinds that are no injection of text.

use super::check;

#[test]
fn structures() {
    let code = r#"
        app.post("/a", async (req, res) => {
            await Member.findOne({ name: req.body.name }); // nosql
            await Member.findOne({ name: String(req.body.name) });
            await Member.findOne({ name: { $eq: req.body.name } });
            await Member.findOne({ where: { name: req.body.name } });
            await Member.findOne({ name: req.params.name });
            await User.findByIdAndUpdate(req.user.id, req.body); // assignment
            await User.findByIdAndUpdate(req.user.id, { $set: req.body }); // assignment
            await User.findByIdAndUpdate(req.user.id, { bio: req.body.bio });
            await prisma.user.update({ where: { id }, data: { ...req.body } }); // assignment
            Object.assign(user, req.body); // assignment
            Object.assign(options, req.body); // assignment?
            if (typeof req.body.code !== "string") return;
            await Member.findOne({ code: req.body.code });
        });"#;
    check(&[("a.js", code)]);
    let code = r#"<?php use Illuminate\Http\Request;
        function update(Request $request, $user) {
            $user->update($request->all()); // assignment
            $user->update($request->only('name', 'bio'));
            $user->update($request->validate(['name' => 'string']));
        }"#;
    check(&[("a.php", code)]);
    let code = "from flask import request
def update(user):
    for key, value in request.get_json().items():
        setattr(user, key, value) # assignment
    for key in ['name', 'bio']:
        setattr(user, key, request.json[key])";
    check(&[("a.py", code)]);
}

#[test]
fn prototypes() {
    let merge = |test: &str, mark: &str| {
        format!(
            "function merge(target, source) {{
            for (const key of Object.keys(source)) {{
                {test}
                if (typeof source[key] === 'object') merge(target[key], source[key]);
                else target[key] = source[key];
            }}
        }}
        app.post('/a', (req, res) => {{
            merge(settings, req.body);{mark}
            counts[req.body.name] = 1;
        }});"
        )
    };
    check(&[("a.js", &merge("", " // prototype"))]);
    check(&[("a.js", &merge("if (key === '__proto__') continue;", ""))]);
}

#[test]
fn patterns() {
    let code = r#"import re
WORDS = re.compile(r"^(\w+\s?)*$")
def view(request):
    WORDS.match(request.GET["a"]) # regex
    re.match(r"^\w+(\s\w+)*$", request.GET["b"])"#;
    check(&[("a.py", code)]);
    let code = r#"class A { void f(HttpServletRequest request) {
        request.getParameter("a").matches("([a-z]+,?)+"); // regex
        request.getParameter("b").matches("[a-z]+(,[a-z]+)*");
    } }"#;
    check(&[("A.java", code)]);
}

#[test]
fn randomness() {
    let code = "import random, secrets, string
def letters(count):
    return ''.join(random.choice(string.ascii_letters) for _ in range(count))
def invite(user):
    user.reset_token = letters(20) # random
    user.avatar = letters(4)
    user.api_key = secrets.token_hex()";
    check(&[("a.py", code)]);
    let code = r#"import java.util.Random; import java.security.SecureRandom;
    class A {
        Random weak = new Random(); Random strong = new SecureRandom();
        void f() {
            String otp = String.format("%06d", weak.nextInt(1000000)); // random
            String token = String.valueOf(strong.nextInt());
        }
    }"#;
    check(&[("A.java", code)]);
    let fallback = "<?php function make() {
        $token = function_exists('random_bytes') ? random_bytes(16) : uniqid(); }";
    check(&[("a.php", fallback)]);
    let go = |package: &str, mark: &str| {
        format!(
            "package a\nimport \"{package}\"\nfunc newToken() string {{{mark}\nb := make([]byte, 16)\nfor i := range b {{ b[i] = letters[rand.Intn(26)] }}\nreturn string(b) }}"
        )
    };
    check(&[("a.go", &go("math/rand", " // random"))]);
}

#[test]
fn secrets() {
    let code = r#"
        app.post("/hook", (req, res) => {
            if (req.get("x-key") !== process.env.HOOK_SECRET) return; // timing
            const expected = crypto.createHmac("sha256", key).update(raw).digest("hex");
            if (req.headers["x-signature"] === expected) run(); // timing
            if (req.body.password !== req.body.confirmPassword) return;
            if (req.query.mode === settings.mode) return;
            logger.info(`sign-in with ${req.body.password}`); // secret
            logger.info("password changed", { length: req.body.password.length });
            logger.debug(req.body.password); // secret?
            res.json({ name: user.name, hash: user.passwordHash }); // secret
        });"#;
    check(&[("a.js", code)]);
}

#[test]
fn origins() {
    let code = r#"
        app.use((req, res) => {
            res.setHeader("Access-Control-Allow-Credentials", "true");
            res.setHeader("Access-Control-Allow-Origin", req.headers.origin); // origin
            if (ALLOWED.includes(req.headers.origin)) res.setHeader("Access-Control-Allow-Origin", req.headers.origin);
        });"#;
    check(&[("a.js", code)]);
}

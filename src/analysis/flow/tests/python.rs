#![cfg(feature = "python")]

use super::check;

#[test]
fn flask() {
    check(&[(
        "a.py",
        r#"
import os, subprocess, yaml
from flask import request, render_template, render_template_string
from os import system as shell

@app.route("/a/<name>/<int:page>")
def show(name, page, user):
    shell("cat %s" % name) # command
    shell("cat {} {}".format(page, user))
    print(name)
    render_template("a.html", name=name)
    render_template_string(request.args.get("t", "")) # code
    subprocess.run(["cat", name]) # command-
    subprocess.run(["cat " + name], shell=True) # command
    yaml.load(request.data, Loader=yaml.SafeLoader)
    with open(os.path.join("/srv", name)) as file: # path-
        pass
    if name not in ("a", "b"):
        raise ValueError
    open(name)
    return f"<p>{request.form['q']}</p>" # html
"#,
    )]);
}

#[test]
fn django_fills_a_view_from_its_route() {
    check(&[
        (
            "shop/urls.py",
            "from . import views
urlpatterns = [
    path('a/<str:name>/<int:page>', views.show), # path-
]",
        ),
        (
            "shop/views.py",
            r#"from .db import Reports
def show(request, name, page):
    open(name), open(page)
    Reports().by_name(name=request.GET["n"]) # sql
    Item.objects.filter(name=request.GET["n"])
"#,
        ),
        (
            "shop/db.py",
            r#"class Reports:
    def by_name(self, limit=1, name=""):
        with connection.cursor() as c:
            c.execute("SELECT a FROM b WHERE c = %s", [name])
            c.execute(f"SELECT a FROM b WHERE c = '{name}'")
"#,
        ),
    ]);
}

#[test]
fn fastapi_and_an_object_that_holds_input() {
    check(&[(
        "a.py",
        r#"
import httpx, os
class Job(BaseModel):
    url: str
    tries: int
class Runner:
    def __init__(self, line): self.line = line
    def go(self): os.system(self.line)
@router.post("/jobs")
async def run(job: Job, tag: Optional[str] = None, db: Session = Depends(session), who=Depends(user)):
    await httpx.AsyncClient().get(job.url) # request
    os.system(f"a {job.tries} {db} {who}")
    Runner("ls").go()
    Runner(tag).go() # command
"#,
    )]);
}

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillmend.redact import is_redacted, redact

# Joined here, so that no scanner finds a token in this file.
S = "Zq7" * 14
PREFIXES = [
    "gh" + "p_",
    "gh" + "s_",
    "gh" + "s_1234_eyJa.eyJb-_.",
    "github" + "_pat_",
    "gl" + "pat-",
    "sk-" + "ant-api03-",
    "sk" + "-",
    "sk" + "_live_",
    "xo" + "xb-",
    "AI" + "za",
    "hf" + "_",
    "np" + "m_",
    "ey" + "JhbGciOiJI.eyJzdWIiOiIx.",
]
TEMPLATES = [
    *(f"it was {prefix}%s today" for prefix in PREFIXES),
    "git clone https://ana:%s@example.com/app.git",
    "postgres://ana:p@%s@db:5432/app",
    "redis://:%s@cache",
    "https://%s@example.com/app.git",
    "export DB_PASSWORD=%s; make",
    "AWS_SECRET_ACCESS_KEY = '%s'",
    "STRIPE_KEY=%s make",
    '{"apiKey": "%s", "n": 1}',
    '{\\"token\\": \\"%s\\"}',
    "password: %s\nuser: ana",
    "os.environ['API_KEY'] = '%s'",
    "login(token=$T,password=%s",
    "Server=db;User=ana;Pwd=%s;Pooling=true",
    "curl 'https://example.com/?token=$T&sig=%s&page=2'",
    'curl -H "Authorization: Bearer %s" example.com',
    "Authorization: Basic %s",
    "x-api-key: %s",
    "Cookie: session=%s",
    "curl -u ana:%s example.com",
    "deploy --password %s --force",
    "mysql -u root -p%s app",
    "docker login -u ana -p %s",
    "machine example.com login ana password %s",
    "https://hooks.slack" + ".com/services/%s",
    "密码：%s",
    "the password is %s now",
    "see @/home/%s/app",
    "cd /home/%s/app",
    "file:///Users/%s/app",
    "C:\\Users\\%s\\app",
    "C:\\\\Users\\\\%s\\\\app",
    "/mnt/c/Users/%s/app",
    "cc -I/home/%s/include",
    "~/.claude/projects/-Users-%s-app/",
    "-Users-%s-app/s1.jsonl",
    "~/.pi/agent/sessions/--home-%s-app--/",
    "?path=%%2FUsers%%2F%s%%2Fapp",
    "log_sk-" + "ant-%s.txt",
    "it was acme_%s today",
    "https://api.telegram.org/bot123456789:A" + "A%s/send",
    "Incorrect API key provided: %s.",
    "ENV API_TOKEN %s",
    "PASSWORD_PROD=%s make",
    '{"auth": "%s"}',
    "- name: DB_PASSWORD\n  value: %s",
    "<apiKey>%s</apiKey>",
    "**Password:** `%s`",
    '["--token", "%s"]',
    "TOKEN=${TOKEN:-%s}",
    "CREATE USER ana IDENTIFIED BY '%s';",
    "echo %s | docker login --password-stdin",
    "gh secret set DEPLOY --body %s",
    "redis-cli -h db -a %s ping",
    "ana:%s@tcp(db:3306)/app",
    "https://ana:%s@$HOST/app",
    "Authorization: Api-Key %s",
    "curl -b 'sid=%s' example.com",
]
# Here the place alone says that it is a password, however plain it looks.
PLACES = [
    'get(url, auth=("ana", "%s"))',
    "HTTPBasicAuth(user, '%s')",
    'smtp.login("ana","%s")',
    'db.setPassword("%s")',
    'os.getenv("DB_PASSWORD", "%s")',
    'page.fill("#password", "%s")',
    'password: str = "%s"',
    'password = """%s"""',
    "password: |\n  %s\nuser: ana",
    "- name: DB_PASSWORD\n  value: %s",
    '{"name": "API_TOKEN", "value": "%s"}',
    '<add key="Password" value="%s" />',
    "CREATE USER ana WITH PASSWORD '%s';",
    "alter user ana identified by '%s';",
    'ConvertTo-SecureString "%s" -AsPlainText',
    "ENV DB_PASSWORD %s",
    "setx API_KEY %s",
    "set -gx API_KEY %s",
    "git config --global github.token %s",
    "npm config set //registry.example/:_authToken %s",
    "aws configure set aws_secret_access_key %s",
    "requirepass %s",
    "mongosh -u ana -p %s app",
    "mysqladmin -u root password %s",
    "sqlcmd -S db -U sa -P %s",
    "sqlplus -s ana/%s@db",
    "ldapsearch -D cn=ana -w %s",
    "smbclient -U ana%%%s //files/app",
    "htpasswd -cb users ana %s",
    "unzip -P %s app.zip",
    "7z a -p%s app.7z",
    "keytool -list -storepass %s",
    "openssl pkcs12 -passin pass:%s -in app.p12",
    "twine upload -u ana -p %s",
    "dotnet nuget push app.nupkg -k %s",
    "http -a ana:%s example.com",
    "curl --proxy-user ana:%s example.com",
    'echo "ana:%s" | chpasswd',
]
ORDINARY = [
    'fields = ("password", "email")',
    'os.getenv("API_TOKEN", "")',
    'get(url, auth=("ana", password))',
    "- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef: {}",
    "mkdir -p out && unzip -p app.zip a.txt && zip -r app.zip out",
    "mysql -P 3306 -p app",
    "mongod --port 27017 && docker run mongo -p 27017:27017",
    "openssl pkcs12 -passin env:PASS && sqlcmd -P $PASS",
    "git config credential.helper store",
    "Set the config token before you start.",
    "git clone git@github.com:acme/app.git",
    "ssh -i key.pem deploy@prod.example.com uptime",
    "npm install left-pad@1.3.0 @types/node@latest",
    "uses: actions/checkout@08c6903cd8c0fde910a37f88322edcfb5dd907a8",
    "sha256:" + "9f86d081" * 8,
    'curl -H "Authorization: Bearer $TOKEN" https://example.com:8443/home/index',
    "export API_KEY=<key> TOKEN=${TOKEN} SECRET=$(cat file) PASSWORD=$password",
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "https://x-access-token:${TOKEN}@github.com/acme/app",
    "deploy --token $TOKEN --password-stdin --max-tokens 4096 --token-file /run/token",
    "api_key = os.environ['API_KEY']",
    "client = Client(api_key=api_key, token=self.token)",
    "def login(password: str) -> None:",
    '$token = az account get-token; $headers = @{ Authorization = "Bearer $accessToken" }',
    'deploy --api-key "sk-..."',
    "id-token: write",
    "API_KEY=your-api-key",
    "Invalid token: please log in, and pass the --token flag again",
    "error: unknown option --token\nusage: deploy",
    "max_tokens=4096 PWD=/srv/app sort_key=name",
    "docker run -u 1000:1000 -p 8080:80 curl",
    "task-list-with-a-very-long-name-indeed icon@2x.png",
    "src/pages/home/index.ts /home/runner/work/app /home/$USER/bin",
    "go test ./... --- PASS: TestLogin",
    "grep '^DEPLOY_TOKEN=' .env | cut -d= -f2",
    "docker build --secret id=npm,src=.npmrc .",
    "echo $TOKEN | docker login --password-stdin",
    "kubectl get secret db-login-v2 -o yaml",
    "GOOGLE_APPLICATION_CREDENTIALS=creds.json CACHE_KEY=v2 USE_AUTH=1 make",
    "npm install left-pad@1.0.0-beta.rc",
    "pytest -k test_TheParserAcceptsVeryLongNamesInUtf8Files",
    "integrity sha512-" + S,
    "git show 08c6903cd8c0fde910a37f88322edcfb5dd907a8:auth/0001_initial_schema.py",
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_only_the_secret_is_removed(template):
    redacted = redact(template % S)
    before, after = redacted.split("[redacted]")
    assert "Zq7" not in before
    assert ((template % S).startswith(before), after) == (True, template.split("%s")[1].replace("%%", "%"))


@pytest.mark.parametrize("template", PLACES)
def test_a_plain_password_is_known_by_its_place(template):
    assert redact(template % "horse4sale") == template % "[redacted]"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AK" + "IA" + "ZQ7Z" * 4, "[redacted]"),
        ("Author: Ana <ana.lima+git@example.co.uk>.", "Author: Ana <[redacted]>."),
        ("ssh-keygen -C ana@example.com", "ssh-keygen -C [redacted]"),
        ("请联系ana@example.com获取", "请联系[redacted]获取"),
        ("C:\\Users\\Ana Lima\\app", "C:\\Users\\[redacted]\\app"),
        ('PASSWORD="correct horse" make', 'PASSWORD="[redacted]" make'),
        ("PASSWORD=my_super_secret", "PASSWORD=[redacted]"),
        ("PASSWORD=ab\\!cd make", "PASSWORD=[redacted] make"),
        ("$ tail key\nZq7Zq7\nZq==\n-----END " + "PRIVATE KEY-----\nb", "$ tail key\n[redacted]\nb"),
        ("password=hunter", "password=[redacted]"),
        (
            "a\n-----BEGIN RSA " + "PRIVATE KEY-----\nZq7\n-----END RSA " + "PRIVATE KEY-----\nb",
            "a\n[redacted]\nb",
        ),
        ("a\n-----BEGIN OPENSSH " + "PRIVATE KEY-----\nZq7Zq7\nZq", "a\n[redacted]"),
    ],
)
def test_keys_addresses_and_names_are_removed(text, expected):
    assert redact(text) == expected


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
    assert not is_redacted(text)


def test_the_values_of_our_own_secret_variables_are_removed(monkeypatch):
    monkeypatch.setenv("SKILLMEND_MODEL_KEY", "plain-looking")
    monkeypatch.setenv("DEPLOY_REGION", "europe-west")
    monkeypatch.setenv("USE_TOKEN", "true")
    assert redact("plain-looking europe-west true") == "[redacted] europe-west true"


def test_the_users_patterns_are_removed_but_never_the_mark():
    once = redact("ACME-42 is red", [r"(?i)acme-\d+", "red", "x*"])
    assert (once, redact(once, ["red"]), is_redacted(once)) == ("[redacted] is [redacted]", once, True)


@settings(max_examples=300)
@given(
    st.lists(
        st.sampled_from([S, " ", "\n", '"', "@", *(p for t in TEMPLATES + PLACES for p in t.split("%s"))])
    ).map("".join)
)
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)

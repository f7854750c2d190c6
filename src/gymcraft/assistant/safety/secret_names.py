"""Tells from the name of a setting, table or file whether it holds a secret."""

import functools
import re
import unicodedata
from typing import Literal


def _fold(text: str) -> str:
    """In lower case and without accents, so that Contraseña and CONTRASENA are one word."""
    letters = unicodedata.normalize("NFKD", text.lower())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def _any_of(words: str) -> str:
    """A pattern for words that are divided by spaces. A hyphen in a word is any separator, or none."""
    return "(?:" + "|".join(_fold(word).replace("-", "[-_. ]?") for word in words.split()) + ")"


# These are part of no ordinary word, so anything may be glued to either side.
_PASSWORD = _any_of(
    "pass-word passwd pasword pass-phrase pass-code pwd passwort kennwort wachtwoord passord lösenord "
    "adgangskode kodeord salasana mot-de-passe contraseña contrasenya palavra-passe hasło jelszó lozinka "
    "slaptažodis mật-khẩu kata-sandi kata-laluan пароль лозинка κωδικός-πρόσβασης סיסמה كلمة-المرور "
    "كلمة-السر رمز-عبور पासवर्ड รหัสผ่าน 密码 密碼 密钥 密鑰 秘钥 金鑰 令牌 口令 パスワード 暗証番号 "
    "비밀번호 패스워드 암호"
)
_KEY_KINDS = _any_of(
    "api access private secret licence license auth encryption signing app client server master shared "
    "rcon ssh hmac jwt aes pass"
)
# These may have a prefix glued on, as in rconpw, but must end a word.
_WORD_ENDINGS = _any_of(
    "secret token credential creds web-hook authorization pw psk dsn pass-hash pw-hash "
    "senha heslo haslo geslo parola parool parol şifre şifresi"
)
# These must stand alone, or basalt and enclave would be secrets.
_WHOLE_WORDS = _any_of("mdp clave mima")
_WORD = (
    rf"(?:{_PASSWORD}|{_WORD_ENDINGS}|pass|{_KEY_KINDS}[-_. ]?key"
    rf"|(?<![a-z])(?:{_WHOLE_WORDS}|passe(?!s)|salt(?=\W*$)))"
)
_ANYWHERE = re.compile(rf"{_PASSWORD}|{_WORD}s?(?![a-z])")
_AT_THE_END = re.compile(rf"{_WORD}(?P<plural>s?)(?:[-_]?hash)?[-_]?\d{{0,2}}$")

# Any other word that ends in "pass" is taken for a password, since no list of prefixes would be complete.
_ORDINARY_PASS = re.compile(
    r"(?:(?<!lob)by|com|(?<![a-z])(?:sur|tres|over|under|(?:by|battle|season|render|shader|low|high)[-_ ]?))"
    r"pass(?![-_. ]?(?:w|phrase|code|hash|key))"
)
_AUTH = re.compile(r"auth$")
_PIN = re.compile(r"(?<![a-z])pin(?:[-_ ]?code)?$")
_KEY = re.compile(r"(?:keys?|salt)$")


def secret_ending(name: str) -> Literal["singular", "plural"] | None:
    """The form of the word for a secret that the name ends in. A plural may be a count, as max_tokens is."""
    if not (found := _search(_AT_THE_END, name)):
        return None
    return "plural" if found["plural"] else "singular"


def mentions_secret(name: str) -> bool:
    """Whether a word for a secret is anywhere in the name."""
    return _search(_ANYWHERE, name) is not None


def names_auth(name: str) -> bool:
    """Matches names like masterauth, whose value is a password unless it names a login method."""
    return _search(_AUTH, name) is not None


def names_pin(name: str) -> bool:
    return _search(_PIN, name) is not None


def names_key(name: str) -> bool:
    """Matches names like key, whose value is a secret only if it looks random."""
    return _search(_KEY, name) is not None


@functools.lru_cache(4096)
def _search(pattern: re.Pattern[str], name: str) -> re.Match[str] | None:
    """Tries the name as it is and split at its capitals, since those may or may not begin words."""
    split = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name)
    for spelling in (name, split):
        if found := pattern.search(_ORDINARY_PASS.sub("word", _fold(spelling))):
            return found
    return None

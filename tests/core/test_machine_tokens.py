"""Machine-readable tokens stay whole. Extreme thresholds make the model request every edit."""

import functools
import random
import string
import unicodedata

import pytest

import kospace
from kospace import batching

MODELS = ["auto", "ko", "en", "zh"]
TOKENS = {
    "email": """
        alexandriamontgomeryrichardson@example.org first.last+newsletters@mail.example.co.kr
        mary.o'connor@theneighbourhoodbakery.photography CustomerService@EXAMPLE.COM
        고객지원담당자@example.com firstperson@example.org,secondperson@example.org
    """,
    "url": """
        gs://teambucket/dailyreports/latest postgresql+psycopg://reader@dbhost:5432/salesdata
        jdbc:mysql://localhost/customerorders git@example.org:ourteam/backendservice.git
        https://example.org/wiki/조선시대과거제도의변천과정연구 https://example.org/1988년서울하계올림픽
        https://example.org/search?q=서울에서부산까지가는방법&page=2 myapp://opensettings
        https://example.org/wiki/광화문_(서울특별시)#복원공사와현판논란 mailto:frontdesk@example.org
        https://example.org/item/中华人民共和国历史年表 file:///home/me/나의여행사진모음
        urn:isbn:9780000000002 data:image/png;base64,thisisnotreallyanimage
        www.example.org/공지사항/겨울방학특강신청안내 localhost:8080/healthcheck
        https://example.org/search?q=Java로만든게임을찾는법&page=2 https://example.org/Vue에서상태관리/댓글
    """,
    "domain": """
        thelittlecornerbookstore.com freshflowersdelivered.store ourfamilyrecipes.co.nz
        internalwiki.mycompany.cloud 우리동네작은도서관.한국 bestcoffeeintown.me
    """,
    "path": r"""
        /srv/applicationdata/uploadedfiles ~/mydocuments/taxreturns ../sharedlibraries/buildoutput
        D:\업무자료\하반기사업계획수정본 \\fileserver\sharedfolder\meetingnotes C:/Users/myaccount
        %APPDATA%\mycompany\savedgames $HOME/downloadedfiles src/mainwindow/eventhandlers
        /home/사용자/내려받은파일모음 ${ROOT}/generatedfiles
    """,
    "file": """
        하반기사업계획서수정본.docx 2031년도예산안(최종).xlsx [공지]겨울방학특강안내.pdf
        thequarterlysalesreportforthenorthernregionwithallcorrections.pdf 年度工作总结报告.pptx
        holidayphotos.tar.gz SCANNEDCONTRACT.PDF .editorconfig 자료실/신입사원교육자료v2.hwpx
        trainingnotebook.ipynb mainwindow.rs 나는왜너를기다리는가.epub
        VR을활용한안전교육.pptx 사업계획서draft.pdf 서울·경기지점목록.xlsx
    """,
    "hexadecimal": """
        123e4567-e89b-12d3-a456-426614174000 DEADBEEF-FACE-4BAD-BEEF-DECADEFACADE 9fceb02
        da39a3ee5e6b4b0d3255bfef95601890afd80709 0xDEADBEEF 3c:22:fb:be:ef:01 3C-22-FB-BE-EF-01
        2001:db8::face:b00c fe80::1%eth0 192.0.2.17:8080 sha256:feedface0123decade
    """,
    "key": """
        dGhpcyBpcyBhIHRlc3Q= eyJhbGciOiJub25lIn0.eyJzdWIiOiJ0ZXN0In0.notasignature
        sk-thisisnotarealkeyatall x7Kq9ZpL2mW4vB8n tok_notarealtokenatall
    """,
    "code": """
        INV20310517XYZ PN-B7781XS 1Z999AA10123456784 inv-20310517-north
        RETURN-REQUEST-2031-07 CUSTOMERID55012
    """,
    "number": """
        6.022e23 2.5E-07 1e-9 2031-05-17T08:45:00Z 2031-05-17T08:45:00.250+09:00 20310517T084500Z
        v2.14.0 3.1.0-beta.2+build77 1.0.0rc1 somepackage==4.2.1 leftpadding@1.3.0 2.0-SNAPSHOT
    """,
    "identifier": """
        shutil.copyfile(sourcefile,targetfile) com.example.shoppingcart System.out.println(total)
        user.getFullName __getattribute__ maximum_numberofretries _privatecounter readalllines()
        --ignorecase --output-directory=buildresults std::stringstream LOGLEVEL=verbosemode
        고객_주문번호_목록 sortby=newestfirst&pagesize=20 $currentuser settings.database.hostname
    """,
    "placeholder": """
        {{받는사람이름}} {{customername}} ${INSTALLDIR} $BUILDNUMBER {결제예정금액} #{예약번호}
        %(firstname)s %s %1$s %.2f %USERPROFILE% {totalprice:,.2f} {{startdate}}-{{enddate}}
    """,
    "case_number": "2017가합50123 2020헌마389 98도1234 2022구단771",
    "number_plate": "34나5678 123허4567 부산12바3456",
    "tag": "#대한민국임시정부수립기념행사 @therivercleanupvolunteers",
}
CONTEXTS = [
    "{}",
    "it is at {} for you",
    'it is "{}", as before.',
    "it is here ({}).",
    "it is at {}.",
    "여기에 적힌 {} 하나만 보세요",
    "여기에 적힌 {}에서 보세요",
    "여기에 적힌 ‘{}’을 보세요",
    "첨부:{}",
    "请 查看 {} 。",
]


@functools.cache
def create_splitter(model="auto", fix=False):
    return kospace.Spacer(model, fix=fix, threshold=1e-7)


@functools.cache
def create_joiner(model="auto"):
    return kospace.Spacer(model, fix=True, threshold=1 - 1e-7)


def find_failures(spacer, cases):
    """Return the outputs that lack their expected substring. `cases` holds (text, substring)."""
    outputs = spacer.space_many(text for text, _ in cases)
    return [
        output
        for output, (_, expected) in zip(outputs, cases, strict=True)
        if expected not in output
    ]


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", TOKENS)
def test_delimited_token_is_not_split(kind, model):
    cases = [(line.format(token), token) for token in TOKENS[kind].split() for line in CONTEXTS]
    for fix in (False, True):
        assert find_failures(create_splitter(model, fix), cases) == []


@pytest.mark.parametrize("model", MODELS)
def test_fix_keeps_spaces_around_token(model):
    cases = [
        (line.format(token), f" {token} ")
        for token in " ".join(TOKENS.values()).split()
        for line in ("it is at {} for you", "여기 적힌 {} 에서 보세요")
    ]
    assert find_failures(create_joiner(model), cases) == []


@pytest.mark.parametrize("model", ["auto", "ko", "zh"])
def test_change_of_script_delimits_token(model):
    tokens = [token for token in " ".join(TOKENS.values()).split() if token.isascii()]
    tokens.remove(".editorconfig")  # after a word, the dot may end a sentence
    cases = [(f"여기에적힌것은{token}이라고들었다", token) for token in tokens]
    assert find_failures(create_splitter(model), cases) == []


@pytest.mark.parametrize(
    "token",
    [
        *["{{ user.firstname | upper }}", "<%= 주문 상품이름 %>", "{% if isloggedin %}"],
        *["{{받는사람}}", "${installdir}", "%(firstname)s", "2017가합50123", "34나 5678"],
        *["123e4567-e89b-12d3-a456-426614174000", "2031-05-17T08:45:00Z", "2.5E-07"],
    ],
)
def test_self_delimiting_token_is_kept_in_run_together_text(token):
    cases = [(line.format(token), token) for line in ("itwas{}intheoutput", "어제본{}기록이맞다")]
    for spacer in (create_splitter(), create_joiner()):
        assert find_failures(spacer, cases) == []


@pytest.mark.parametrize(
    "expected", ["{받는사람}님께", "{{count}}개를", "%d건", "34나5678입니다", "여행계획.pdf에서는"]
)
def test_particle_stays_attached(expected):
    assert expected in create_splitter().space(f"여기 {expected} 보세요")


@pytest.mark.parametrize(
    "template", ["{}@example.org", "{}.com", "s3://bucket/{}", "{}.pdf", "{}_id"]
)
def test_token_length_is_unlimited(template):
    token = template.format("thequickbrownfox" * 200)
    assert create_splitter().space(token) == token
    assert token in create_splitter().space(f"it is at {token}, as before")


def test_long_function_name_is_not_split_in_well_spaced_line():
    line = "we call loadconfiguration(path) as soon as it is set up"
    assert kospace.space(line) == line


def test_hashtag_length_is_unlimited_in_spaced_line():
    for tag in (f"#{'sunnyday' * 30}", f"#{'맑은하늘' * 30}"):
        assert tag in create_splitter().space(f"오늘 {tag} 좋다")


def test_random_keys_are_not_split():
    generator = random.Random(0)
    alphabets = [string.ascii_letters + string.digits, string.ascii_lowercase + string.digits]
    keys = [
        "".join(generator.choices(alphabet, k=generator.randint(40, 90)))
        for alphabet in [*alphabets, f"{alphabets[0]}+/", "0123456789abcdef"]
        for _ in range(100)
    ]
    assert find_failures(create_splitter(), [(key, key) for key in keys]) == []


def test_nfd_file_name_is_not_split():
    line = unicodedata.normalize("NFD", "하반기사업계획서수정본.docx")
    assert create_splitter().space(line) == line


@pytest.mark.parametrize(
    "expected",
    [
        "this is a test. it works",
        "it was late. i went home. we slept",
        "She won the prize in 2020 https://example.org/R6A18bAqWu",
        "I went home. It was late. I slept.",
        "Email mary@example.org when you are ready.",
        "Please send the form to help@example.org.",
        "visit https://example.org",
        "THE SHOP OPENED IN 1990 AND NEVER CLOSED",
        "we sold 20 in 1990 and 30 in 1991",
        "prices fell 50% since last year",
        "첨부한 파일은 계획서.hwp입니다",
        "어제 보낸 계획서.hwp를 확인하고 연락 주시기 바랍니다",
        "보내드린 파일은 report.pdf",
        "어제 첨부한 report.pdf",
        "old.pdf를 지우고 new.pdf",
        "https://example.org/guide에서 자세한 내용을 확인할 수 있습니다",
        "https://example.org/에서 자세한 내용을 확인할 수 있습니다",
        "{{이름}}님 주문하신 상품이 도착했습니다",
        "매출은 12조 3456억 원이다",
    ],
)
def test_run_together_text_is_spaced(expected):
    assert kospace.space(expected.replace(" ", "")) == expected


def test_chinese_sentence_before_file_name_is_segmented():
    assert kospace.space("请大家查看会议记录.docx。", model="zh").startswith("请 大家 查看 ")
    assert kospace.space("《会议记录.docx》。", model="zh") == "《 会议记录.docx 》 。"


def test_token_does_not_select_the_model():
    expected = "see https://example.org/wiki/조선시대과거제도의변천과정연구 for more details"
    assert kospace.space(expected.replace("for more ", "formore")) == expected


def test_batch_does_not_change_tokens():
    generator = random.Random(0)
    fragments = [*"{}{}%$#@/\\.:_-<>()\"' ", "{{", "}}", "com", "hwp", "12", "가", "에서", "thecat"]
    lines = ["".join(generator.choices(fragments, k=generator.randint(1, 9))) for _ in range(600)]
    for spacer in (create_splitter(), create_joiner()):
        assert list(spacer.space_many(lines)) == [spacer.space(line) for line in lines]


@pytest.mark.parametrize("template", ["{}@example.org", "https://example.org/{}", "{{{{ {} }}}}"])
def test_long_line_is_not_split_inside_token(template, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK_LENGTH", 200)
    token = template.format("thequickbrownfox" * 40)
    for word_count in range(10, 90, 7):
        line = f"{'word ' * word_count}{token}{' word' * 90}"
        assert f" {token} " in create_splitter().space(line)


@pytest.mark.parametrize("template", ["{}@example.org", "{{{{ {0} {0} }}}}"])
def test_long_line_is_not_split_inside_token_longer_than_search_radius(template, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK_LENGTH", 4000)
    token = template.format("thequickbrownfox" * 700)
    assert f" {token} " in create_splitter().space(f"{'word ' * 700}{token}{' word' * 900}")


def test_long_line_is_searched_for_tokens_only_near_split_points(monkeypatch, spacer):
    lengths = []
    monkeypatch.setattr(
        batching, "find_protected_spans", lambda text: lengths.append(len(text)) or []
    )
    line = "3번버스를탔다." * 100_000
    assert len(list(batching.split_into_chunks(line, spacer.predict_gaps))) > 2
    assert sum(lengths) < len(line) / 5


@pytest.mark.parametrize("unit", ["a@", "{{", "a.", "<%", "a_", "1:", "(", "이에요", "%(", "가/"])
def test_repetitive_input_changes_only_spaces(unit):
    text = f"a.com{unit * 10_000}!x"
    assert kospace.space(text).replace(" ", "") == text

// What columns of text are commonly called, in the singular.

const ENGLISH = `abbr abbreviation account acronym action activity address agency airline airport
  alias answer area assignee attribute author bio body borough brand breed capital caption carrier
  category cause channel character citizenship city class club code col color colour column comment
  company condition contact content context continent country county course created cuisine currency
  data database date definition department dept desc description destination detail device diagnosis
  district division domain dosage dst element email employer entity entry environment event example
  expansion expected explanation extension feature file firm foo forename format from gender genre
  given grade greeting group habitat heading headline host id identifier industry info ingredient
  input institution ip iso issue item job key keyword kind label lang language league letter level
  line link locale location login mail make maker manufacturer material meal meaning memo message
  method mime mode model module month municipality name nation nationality nickname note number
  object occupation option order organisation organization origin output package party password path
  pattern phone phrase place plan planet platform plural port position postcode priority problem
  product profession project prompt property protein province publisher purpose query question quote
  range rank rating reason recipe recipient ref reference region remark replacement reply repo
  repository response result review role room salesperson season section sector segment sender
  sentence sentiment setting sex shape site size skill sku slug solution sound source specialty
  species src state status street string style subject suburb summary surname symbol synonym table
  tag target task team term text ticker tier time title to token topic town translation type unit
  university uri url uuid value variable venue verb version website word year zip zone`;

const DUTCH = `adres afdeling afkorting antwoord artikel auteur bedrijf begrip beroep beschrijving
  betekenis bron categorie eenheid eigenaar functie gemeente geslacht groep herkomst hoofdstad
  kenmerk kenteken klas kleur locatie maand maat merk naam nummer omschrijving onderwerp opmerking
  organisatie plaats provincie regio rol sleutel soort stad straat taal tekst titel toelichting
  vertaling vraag waarde wijk woord`;

const GERMAN = `abkürzung abteilung adresse anrede anschrift antwort autor bedeutung begriff
  bemerkung beruf beschreibung bezeichnung bundesland einheit erklärung fach farbe firma frage
  funktion gemeinde geschlecht gruppe größe hauptstadt herkunft hersteller kategorie kennzeichen
  klasse kommentar kürzel landkreis marke modell monat ort postleitzahl produkt quelle rolle
  schlüssel sprache stadt standort strasse straße thema typ verein wert wohnort wort übersetzung`;

const OTHER_LANGUAGES = `apellido categoria cidade città ciudad cliente cognome couleur descrição
  descripción descrizione dirección endereço estado indirizzo libellé namn navn nazwa nazwisko nom
  nombre nome paese país pays prénom producto produit produto provincia sobrenome tipo titre título
  valeur valor ville
  адрес город должность значение имя категория код місто назва название наименование описание
  отдел прізвище регион страна тип товар фамилия фио
  διεύθυνση επώνυμο κατηγορία όνομα περιγραφή πόλη χώρα
  اسم الاسم البلد العنوان المدينة الوصف نام شهر כתובת מדינה עיר שם תיאור
  नाम देश पता शहर ชื่อ จังหวัด ที่อยู่ ประเทศ
  姓名 名字 名称 名稱 城市 国家 國家 省份 地址 类别 类型 部门 性别 标题 内容 描述 备注 问题 答案
  氏名 名前 商品名 会社名 住所 都道府県 都市 分類 種類 部署 性別 説明 備考
  이름 성명 명칭 도시 국가 지역 주소 구분 분류 부서 성별 제목 내용 설명`;

/** One of these shows that a row is the header. */
export const SURE_WORDS = [ENGLISH, DUTCH, GERMAN, OTHER_LANGUAGES].join(' ');

/** These are often values too, as in `Ann,Manager`. */
export const LIKELY_WORDS = `actor agent album animal artist bank bar benutzer boek book branch buch
  business chef child client coach customer day deutsch director doctor drink drug duits dutch
  employee engels englisch english error family field film food frans französisch français french
  fruit game gebruiker gene german home klant kunde land leerling lehrer leverancier lieferant loser
  manager medewerker member mitarbeiter mountain mouth movie nederlands niederländisch office owner
  painter painting parent patient person pet plant player river school schüler service shop singer
  song spanish speaker sport station store student supplier teacher tool trainer tutor user val
  vendor winkel winner`;

/** These only narrow another, as in `First Name`, or come in pairs, as in `Before,After`. */
export const QUALIFIERS = `after alt away back before billing birth common display end favorite
  favourite first front full last local long main middle new of official old original primary second
  shipping short singular start sub work`;

BEGIN TRANSACTION;
CREATE TABLE vidas_alarms (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	domain TEXT NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(run_id) REFERENCES vidas_runs (id) ON DELETE CASCADE
);
INSERT INTO "vidas_alarms" VALUES(1,2,'127.0.0.1','{"field":"","symptom":"fewer","reason":"the run gave 0 items, where 12 are usual","share":1.0,"before":[],"after":[],"query":"","source":"","mended":false,"subject":"count "}');
INSERT INTO "vidas_alarms" VALUES(2,2,'127.0.0.1','{"field":"","symptom":"blocked","reason":"1 of 1 requests were refused or met a block page","share":1.0,"before":[],"after":[{"value":"HTTP 403","url":"http://127.0.0.1:44475/"}],"query":"","source":"","mended":false,"subject":"blocked"}');
INSERT INTO "vidas_alarms" VALUES(3,3,'127.0.0.1','{"field":"price","symptom":"unmatched","reason":"finds nothing on 12 of 12 pages, and no replacement is certain enough","share":1.0,"before":["$29.33","$6.36","$91.10"],"after":[{"value":"","url":"http://127.0.0.1:44475/item/11"},{"value":"","url":"http://127.0.0.1:44475/item/10"},{"value":"","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''p.price::text'')","source":"spider.py:18","mended":false,"subject":"query parse_item: css(''p.price::text'')"}');
INSERT INTO "vidas_alarms" VALUES(4,5,'127.0.0.1','{"field":"name","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["Opal Harbor Ivory Juniper","Nimble Harbor Juniper","Lantern Ember Cedar Nimble"],"after":[{"value":"Opal Harbor Ivory Juniper","url":"http://127.0.0.1:44475/item/11"},{"value":"Nimble Harbor Juniper","url":"http://127.0.0.1:44475/item/10"},{"value":"Lantern Ember Cedar Nimble","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''h1.name::text'')","source":"spider.py:17","mended":true,"subject":"query parse_item: css(''h1.name::text'')"}');
INSERT INTO "vidas_alarms" VALUES(5,5,'127.0.0.1','{"field":"price","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["$29.33","$6.36","$91.10"],"after":[{"value":"$29.33","url":"http://127.0.0.1:44475/item/11"},{"value":"$6.36","url":"http://127.0.0.1:44475/item/10"},{"value":"$91.10","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''p.price::text'')","source":"spider.py:18","mended":true,"subject":"query parse_item: css(''p.price::text'')"}');
INSERT INTO "vidas_alarms" VALUES(6,5,'127.0.0.1','{"field":"maker","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["Eklund Brothers","Dunmore Supply","Castell and Sons"],"after":[{"value":"Eklund Brothers","url":"http://127.0.0.1:44475/item/11"},{"value":"Dunmore Supply","url":"http://127.0.0.1:44475/item/10"},{"value":"Castell and Sons","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''a.maker::text'')","source":"spider.py:19","mended":true,"subject":"query parse_item: css(''a.maker::text'')"}');
CREATE TABLE vidas_baselines (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	origin TEXT NOT NULL, 
	samples TEXT NOT NULL, 
	data TEXT, 
	UNIQUE (site_id, version), 
	FOREIGN KEY(site_id) REFERENCES vidas_sites (id) ON DELETE CASCADE
);
INSERT INTO "vidas_baselines" VALUES(1,1,1,'2026-12-31 00:24:59.000000','run 1','13bcf06686b2fcb8f9242e23e43c902e 370d5643cbb90e5f736e79354e3367c3 3df872cf4d5b5dc68442dd7b26b324e7 c506740ff12af090e62b4e78fc454232 c8b007572aa9220e686a63d04089261e d983c18675b01924e9ba75dc991c9c17','{"provisional":true,"code":"974e1fe3ead5978c","hashes":{"keys":{"82a3537ff0dbce7e":"1d938c396ea35a5e","683b531f41ec88a2":"5a84f184e6231e7b","878c240fd717f39d":"6af95975b5eba915"},"shared":"b22645d78238f452"},"pipelines":"","profiles":{"dict from parse_item":{"items":12,"records":{"runs":1,"items":12,"repeated":0,"turnover":[]},"fields":{"name":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Ember Grove Kestrel Amber"],["Lantern Grove Cedar"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false},"price":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["$29.33"],["$6.36"],["$91.10"],["$14.78"],["$29.15"],["$9.10"],["$88.77"],["$55.71"],["$26.95"],["$65.90"],["$68.67"],["$67.61"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":29.33}],"was_damaged":false},"maker":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":1,"longest_streak":2,"longest_gap":0,"sample":[["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false}},"sample":{"latest":[{"texts":{"name":"Opal Harbor Ivory Juniper","price":"$29.33","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/11"},{"texts":{"name":"Nimble Harbor Juniper","price":"$6.36","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/10"},{"texts":{"name":"Lantern Ember Cedar Nimble","price":"$91.10","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/9"},{"texts":{"name":"Ember Grove Kestrel Amber","price":"$14.78","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/7"},{"texts":{"name":"Lantern Grove Cedar","price":"$29.15","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/8"},{"texts":{"name":"Pebble Meadow Ember","price":"$9.10","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/6"},{"texts":{"name":"Lantern Meadow Pebble Nimble","price":"$88.77","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/5"},{"texts":{"name":"Juniper Brisk Lantern","price":"$55.71","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/4"},{"texts":{"name":"Cedar Brisk Fable","price":"$26.95","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/2"},{"texts":{"name":"Ember Fable Juniper","price":"$65.90","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/3"},{"texts":{"name":"Cedar Ember Brisk","price":"$68.67","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/1"},{"texts":{"name":"Nimble Amber Ember Ivory","price":"$67.61","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/0"}],"earlier":[],"arguments":""}}},"queries":{"parse":[{"query":{"expression":{"language":"css","text":"a.item","variables":[]},"parent":null},"usual":{"scopes":1,"filled":1,"hits":12,"most_hits":12,"label":"","records":{"http://127.0.0.1:44475/":["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/1","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/11"]},"first_only":false,"is_sliced":false,"attribute":null,"is_link":true},"source":"spider.py:13","fields":[],"may_post":false,"idle_share":0.25,"samples":["d983c18675b01924e9ba75dc991c9c17"],"path":null}],"parse_item":[{"query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"usual":{"scopes":12,"filled":12,"hits":12,"most_hits":1,"label":"log out","records":{"http://127.0.0.1:44475/item/11":["Opal Harbor Ivory Juniper"],"http://127.0.0.1:44475/item/10":["Nimble Harbor Juniper"],"http://127.0.0.1:44475/item/9":["Lantern Ember Cedar Nimble"],"http://127.0.0.1:44475/item/7":["Ember Grove Kestrel Amber"],"http://127.0.0.1:44475/item/8":["Lantern Grove Cedar"],"http://127.0.0.1:44475/item/6":["Pebble Meadow Ember"],"http://127.0.0.1:44475/item/5":["Lantern Meadow Pebble Nimble"],"http://127.0.0.1:44475/item/4":["Juniper Brisk Lantern"],"http://127.0.0.1:44475/item/2":["Cedar Brisk Fable"],"http://127.0.0.1:44475/item/3":["Ember Fable Juniper"],"http://127.0.0.1:44475/item/1":["Cedar Ember Brisk"],"http://127.0.0.1:44475/item/0":["Nimble Amber Ember Ivory"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:17","fields":["name"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","3df872cf4d5b5dc68442dd7b26b324e7","13bcf06686b2fcb8f9242e23e43c902e","c506740ff12af090e62b4e78fc454232"],"path":null},{"query":{"expression":{"language":"css","text":"p.price::text","variables":[]},"parent":null},"usual":{"scopes":12,"filled":12,"hits":12,"most_hits":1,"label":"","records":{"http://127.0.0.1:44475/item/11":["$29.33"],"http://127.0.0.1:44475/item/10":["$6.36"],"http://127.0.0.1:44475/item/9":["$91.10"],"http://127.0.0.1:44475/item/7":["$14.78"],"http://127.0.0.1:44475/item/8":["$29.15"],"http://127.0.0.1:44475/item/6":["$9.10"],"http://127.0.0.1:44475/item/5":["$88.77"],"http://127.0.0.1:44475/item/4":["$55.71"],"http://127.0.0.1:44475/item/2":["$26.95"],"http://127.0.0.1:44475/item/3":["$65.90"],"http://127.0.0.1:44475/item/1":["$68.67"],"http://127.0.0.1:44475/item/0":["$67.61"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:18","fields":["price"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","3df872cf4d5b5dc68442dd7b26b324e7","13bcf06686b2fcb8f9242e23e43c902e","c506740ff12af090e62b4e78fc454232"],"path":null},{"query":{"expression":{"language":"css","text":"a.maker::text","variables":[]},"parent":null},"usual":{"scopes":12,"filled":12,"hits":12,"most_hits":1,"label":"maker","records":{"http://127.0.0.1:44475/item/11":["Eklund Brothers"],"http://127.0.0.1:44475/item/10":["Dunmore Supply"],"http://127.0.0.1:44475/item/9":["Castell and Sons"],"http://127.0.0.1:44475/item/7":["Abara Works"],"http://127.0.0.1:44475/item/8":["Abara Works"],"http://127.0.0.1:44475/item/6":["Belmont Tools"],"http://127.0.0.1:44475/item/5":["Abara Works"],"http://127.0.0.1:44475/item/4":["Belmont Tools"],"http://127.0.0.1:44475/item/2":["Castell and Sons"],"http://127.0.0.1:44475/item/3":["Eklund Brothers"],"http://127.0.0.1:44475/item/1":["Dunmore Supply"],"http://127.0.0.1:44475/item/0":["Castell and Sons"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:19","fields":["maker"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","3df872cf4d5b5dc68442dd7b26b324e7","13bcf06686b2fcb8f9242e23e43c902e","c506740ff12af090e62b4e78fc454232"],"path":null}]},"counts":{"":[{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0}]},"replies":{}}');
INSERT INTO "vidas_baselines" VALUES(2,1,2,'2026-12-31 00:25:19.000000','run 3','13bcf06686b2fcb8f9242e23e43c902e 370d5643cbb90e5f736e79354e3367c3 3df872cf4d5b5dc68442dd7b26b324e7 48c490b625246a8d4e3087b131ad4a4b 5713cdb4e4c95d2eae3c782686bf59fb b42b5ca426d05c49e580030836c3abe4 c506740ff12af090e62b4e78fc454232 c8b007572aa9220e686a63d04089261e c90256015bdaa9ddf1bf26c7d1f09d12 d983c18675b01924e9ba75dc991c9c17 f8b92110734b8c0485a1bf456c4ef521','{"provisional":true,"code":"974e1fe3ead5978c","hashes":{"keys":{"82a3537ff0dbce7e":"1d938c396ea35a5e","683b531f41ec88a2":"5a84f184e6231e7b","878c240fd717f39d":"6af95975b5eba915"},"shared":"b22645d78238f452"},"pipelines":"","profiles":{"dict from parse_item":{"items":24,"records":{"runs":2,"items":24,"repeated":0,"turnover":[]},"fields":{"name":{"origin":{"runs":2,"items":24,"present":24,"filled":24,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Ember Grove Kestrel Amber"],["Lantern Grove Cedar"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Lantern Grove Cedar"],["Ember Grove Kestrel Amber"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Nimble Amber Ember Ivory"],["Cedar Ember Brisk"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false},"price":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["$29.33"],["$6.36"],["$91.10"],["$14.78"],["$29.15"],["$9.10"],["$88.77"],["$55.71"],["$26.95"],["$65.90"],["$68.67"],["$67.61"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":29.33}],"was_damaged":true},"maker":{"origin":{"runs":2,"items":24,"present":24,"filled":24,"lists":0,"unchanged":2,"longest_streak":2,"longest_gap":0,"sample":[["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Castell and Sons"],["Dunmore Supply"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false}},"sample":{"latest":[{"texts":{"name":"Opal Harbor Ivory Juniper","maker":"Eklund Brothers","price":"$29.33"},"url":"http://127.0.0.1:44475/item/11"},{"texts":{"name":"Nimble Harbor Juniper","maker":"Dunmore Supply","price":"$6.36"},"url":"http://127.0.0.1:44475/item/10"},{"texts":{"name":"Lantern Ember Cedar Nimble","maker":"Castell and Sons","price":"$91.10"},"url":"http://127.0.0.1:44475/item/9"},{"texts":{"name":"Lantern Grove Cedar","maker":"Abara Works","price":"$29.15"},"url":"http://127.0.0.1:44475/item/8"},{"texts":{"name":"Ember Grove Kestrel Amber","maker":"Abara Works","price":"$14.78"},"url":"http://127.0.0.1:44475/item/7"},{"texts":{"name":"Pebble Meadow Ember","maker":"Belmont Tools","price":"$9.10"},"url":"http://127.0.0.1:44475/item/6"},{"texts":{"name":"Lantern Meadow Pebble Nimble","maker":"Abara Works","price":"$88.77"},"url":"http://127.0.0.1:44475/item/5"},{"texts":{"name":"Juniper Brisk Lantern","maker":"Belmont Tools","price":"$55.71"},"url":"http://127.0.0.1:44475/item/4"},{"texts":{"name":"Cedar Brisk Fable","maker":"Castell and Sons","price":"$26.95"},"url":"http://127.0.0.1:44475/item/2"},{"texts":{"name":"Ember Fable Juniper","maker":"Eklund Brothers","price":"$65.90"},"url":"http://127.0.0.1:44475/item/3"},{"texts":{"name":"Nimble Amber Ember Ivory","maker":"Castell and Sons","price":"$67.61"},"url":"http://127.0.0.1:44475/item/0"},{"texts":{"name":"Cedar Ember Brisk","maker":"Dunmore Supply","price":"$68.67"},"url":"http://127.0.0.1:44475/item/1"}],"earlier":[],"arguments":""}}},"queries":{"parse":[{"query":{"expression":{"language":"css","text":"a.item","variables":[]},"parent":null},"usual":{"scopes":1,"filled":1,"hits":12,"most_hits":12,"label":"","records":{"http://127.0.0.1:44475/":["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/1","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/11"]},"first_only":false,"is_sliced":false,"attribute":null,"is_link":true},"source":"spider.py:13","fields":[],"may_post":false,"idle_share":0.25,"samples":["d983c18675b01924e9ba75dc991c9c17"],"path":null}],"parse_item":[{"query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"usual":{"scopes":18,"filled":18,"hits":18,"most_hits":1,"label":"log out","records":{"http://127.0.0.1:44475/item/11":["Opal Harbor Ivory Juniper"],"http://127.0.0.1:44475/item/10":["Nimble Harbor Juniper"],"http://127.0.0.1:44475/item/9":["Lantern Ember Cedar Nimble"],"http://127.0.0.1:44475/item/8":["Lantern Grove Cedar"],"http://127.0.0.1:44475/item/7":["Ember Grove Kestrel Amber"],"http://127.0.0.1:44475/item/6":["Pebble Meadow Ember"],"http://127.0.0.1:44475/item/5":["Lantern Meadow Pebble Nimble"],"http://127.0.0.1:44475/item/4":["Juniper Brisk Lantern"],"http://127.0.0.1:44475/item/2":["Cedar Brisk Fable"],"http://127.0.0.1:44475/item/3":["Ember Fable Juniper"],"http://127.0.0.1:44475/item/0":["Nimble Amber Ember Ivory"],"http://127.0.0.1:44475/item/1":["Cedar Ember Brisk"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:17","fields":["name"],"may_post":false,"idle_share":0.038,"samples":["f8b92110734b8c0485a1bf456c4ef521","c90256015bdaa9ddf1bf26c7d1f09d12","5713cdb4e4c95d2eae3c782686bf59fb","48c490b625246a8d4e3087b131ad4a4b","b42b5ca426d05c49e580030836c3abe4"],"path":null},{"query":{"expression":{"language":"css","text":"p.price::text","variables":[]},"parent":null},"usual":{"scopes":12,"filled":12,"hits":12,"most_hits":1,"label":"","records":{"http://127.0.0.1:44475/item/11":["$29.33"],"http://127.0.0.1:44475/item/10":["$6.36"],"http://127.0.0.1:44475/item/9":["$91.10"],"http://127.0.0.1:44475/item/7":["$14.78"],"http://127.0.0.1:44475/item/8":["$29.15"],"http://127.0.0.1:44475/item/6":["$9.10"],"http://127.0.0.1:44475/item/5":["$88.77"],"http://127.0.0.1:44475/item/4":["$55.71"],"http://127.0.0.1:44475/item/2":["$26.95"],"http://127.0.0.1:44475/item/3":["$65.90"],"http://127.0.0.1:44475/item/1":["$68.67"],"http://127.0.0.1:44475/item/0":["$67.61"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:18","fields":["price"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","3df872cf4d5b5dc68442dd7b26b324e7","13bcf06686b2fcb8f9242e23e43c902e","c506740ff12af090e62b4e78fc454232"],"path":null},{"query":{"expression":{"language":"css","text":"a.maker::text","variables":[]},"parent":null},"usual":{"scopes":18,"filled":18,"hits":18,"most_hits":1,"label":"maker","records":{"http://127.0.0.1:44475/item/11":["Eklund Brothers"],"http://127.0.0.1:44475/item/10":["Dunmore Supply"],"http://127.0.0.1:44475/item/9":["Castell and Sons"],"http://127.0.0.1:44475/item/8":["Abara Works"],"http://127.0.0.1:44475/item/7":["Abara Works"],"http://127.0.0.1:44475/item/6":["Belmont Tools"],"http://127.0.0.1:44475/item/5":["Abara Works"],"http://127.0.0.1:44475/item/4":["Belmont Tools"],"http://127.0.0.1:44475/item/2":["Castell and Sons"],"http://127.0.0.1:44475/item/3":["Eklund Brothers"],"http://127.0.0.1:44475/item/0":["Castell and Sons"],"http://127.0.0.1:44475/item/1":["Dunmore Supply"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:19","fields":["maker"],"may_post":false,"idle_share":0.038,"samples":["f8b92110734b8c0485a1bf456c4ef521","c90256015bdaa9ddf1bf26c7d1f09d12","5713cdb4e4c95d2eae3c782686bf59fb","48c490b625246a8d4e3087b131ad4a4b","b42b5ca426d05c49e580030836c3abe4"],"path":null}]},"counts":{"":[{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0}]},"replies":{}}');
INSERT INTO "vidas_baselines" VALUES(3,1,3,'2026-12-31 00:25:31.000000','run 4','13bcf06686b2fcb8f9242e23e43c902e 370d5643cbb90e5f736e79354e3367c3 3df872cf4d5b5dc68442dd7b26b324e7 c8b007572aa9220e686a63d04089261e d32cc9d066e020c987aeffdcaa038795 d983c18675b01924e9ba75dc991c9c17','{"provisional":false,"code":"974e1fe3ead5978c","hashes":{"keys":{"82a3537ff0dbce7e":"1d938c396ea35a5e","683b531f41ec88a2":"5a84f184e6231e7b","878c240fd717f39d":"6af95975b5eba915"},"shared":"b22645d78238f452"},"pipelines":"","profiles":{"dict from parse_item":{"items":36,"records":{"runs":3,"items":36,"repeated":0,"turnover":[{"new":0.0,"changed":0.0}]},"fields":{"name":{"origin":{"runs":3,"items":36,"present":36,"filled":36,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Ember Grove Kestrel Amber"],["Lantern Grove Cedar"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Lantern Grove Cedar"],["Ember Grove Kestrel Amber"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Nimble Amber Ember Ivory"],["Cedar Ember Brisk"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Ember Grove Kestrel Amber"],["Lantern Ember Cedar Nimble"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Pebble Meadow Ember"],["Ember Fable Juniper"],["Lantern Grove Cedar"],["Cedar Brisk Fable"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false},"price":{"origin":{"runs":2,"items":24,"present":24,"filled":24,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["$29.33"],["$6.36"],["$91.10"],["$14.78"],["$29.15"],["$9.10"],["$88.77"],["$55.71"],["$26.95"],["$65.90"],["$68.67"],["$67.61"],["$29.33"],["$6.36"],["$14.78"],["$91.10"],["$88.77"],["$55.71"],["$9.10"],["$65.90"],["$29.15"],["$26.95"],["$68.67"],["$67.61"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":29.33},{"items":12,"filled":12,"doubled":0.0,"typical":29.33}],"was_damaged":false},"maker":{"origin":{"runs":3,"items":36,"present":36,"filled":36,"lists":0,"unchanged":3,"longest_streak":2,"longest_gap":0,"sample":[["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Castell and Sons"],["Dunmore Supply"],["Eklund Brothers"],["Dunmore Supply"],["Abara Works"],["Castell and Sons"],["Abara Works"],["Belmont Tools"],["Belmont Tools"],["Eklund Brothers"],["Abara Works"],["Castell and Sons"],["Dunmore Supply"],["Castell and Sons"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false}},"sample":{"latest":[{"texts":{"name":"Opal Harbor Ivory Juniper","price":"$29.33","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/11"},{"texts":{"name":"Nimble Harbor Juniper","price":"$6.36","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/10"},{"texts":{"name":"Ember Grove Kestrel Amber","price":"$14.78","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/7"},{"texts":{"name":"Lantern Ember Cedar Nimble","price":"$91.10","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/9"},{"texts":{"name":"Lantern Meadow Pebble Nimble","price":"$88.77","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/5"},{"texts":{"name":"Juniper Brisk Lantern","price":"$55.71","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/4"},{"texts":{"name":"Pebble Meadow Ember","price":"$9.10","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/6"},{"texts":{"name":"Ember Fable Juniper","price":"$65.90","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/3"},{"texts":{"name":"Lantern Grove Cedar","price":"$29.15","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/8"},{"texts":{"name":"Cedar Brisk Fable","price":"$26.95","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/2"},{"texts":{"name":"Cedar Ember Brisk","price":"$68.67","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/1"},{"texts":{"name":"Nimble Amber Ember Ivory","price":"$67.61","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/0"}],"earlier":[],"arguments":""}}},"queries":{"parse":[{"query":{"expression":{"language":"css","text":"a.item","variables":[]},"parent":null},"usual":{"scopes":1,"filled":1,"hits":12,"most_hits":12,"label":"","records":{"http://127.0.0.1:44475/":["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/1","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/11"]},"first_only":false,"is_sliced":false,"attribute":null,"is_link":true},"source":"spider.py:13","fields":[],"may_post":false,"idle_share":0.25,"samples":["d983c18675b01924e9ba75dc991c9c17"],"path":null}],"parse_item":[{"query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"usual":{"scopes":21,"filled":21,"hits":21,"most_hits":1,"label":"log out","records":{"http://127.0.0.1:44475/item/11":["Opal Harbor Ivory Juniper"],"http://127.0.0.1:44475/item/10":["Nimble Harbor Juniper"],"http://127.0.0.1:44475/item/7":["Ember Grove Kestrel Amber"],"http://127.0.0.1:44475/item/9":["Lantern Ember Cedar Nimble"],"http://127.0.0.1:44475/item/5":["Lantern Meadow Pebble Nimble"],"http://127.0.0.1:44475/item/4":["Juniper Brisk Lantern"],"http://127.0.0.1:44475/item/6":["Pebble Meadow Ember"],"http://127.0.0.1:44475/item/3":["Ember Fable Juniper"],"http://127.0.0.1:44475/item/8":["Lantern Grove Cedar"],"http://127.0.0.1:44475/item/2":["Cedar Brisk Fable"],"http://127.0.0.1:44475/item/1":["Cedar Ember Brisk"],"http://127.0.0.1:44475/item/0":["Nimble Amber Ember Ivory"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:17","fields":["name"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null},{"query":{"expression":{"language":"css","text":"p.price::text","variables":[]},"parent":null},"usual":{"scopes":18,"filled":18,"hits":18,"most_hits":1,"label":"","records":{"http://127.0.0.1:44475/item/11":["$29.33"],"http://127.0.0.1:44475/item/10":["$6.36"],"http://127.0.0.1:44475/item/7":["$14.78"],"http://127.0.0.1:44475/item/9":["$91.10"],"http://127.0.0.1:44475/item/5":["$88.77"],"http://127.0.0.1:44475/item/4":["$55.71"],"http://127.0.0.1:44475/item/6":["$9.10"],"http://127.0.0.1:44475/item/3":["$65.90"],"http://127.0.0.1:44475/item/8":["$29.15"],"http://127.0.0.1:44475/item/2":["$26.95"],"http://127.0.0.1:44475/item/1":["$68.67"],"http://127.0.0.1:44475/item/0":["$67.61"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:18","fields":["price"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null},{"query":{"expression":{"language":"css","text":"a.maker::text","variables":[]},"parent":null},"usual":{"scopes":21,"filled":21,"hits":21,"most_hits":1,"label":"maker","records":{"http://127.0.0.1:44475/item/11":["Eklund Brothers"],"http://127.0.0.1:44475/item/10":["Dunmore Supply"],"http://127.0.0.1:44475/item/7":["Abara Works"],"http://127.0.0.1:44475/item/9":["Castell and Sons"],"http://127.0.0.1:44475/item/5":["Abara Works"],"http://127.0.0.1:44475/item/4":["Belmont Tools"],"http://127.0.0.1:44475/item/6":["Belmont Tools"],"http://127.0.0.1:44475/item/3":["Eklund Brothers"],"http://127.0.0.1:44475/item/8":["Abara Works"],"http://127.0.0.1:44475/item/2":["Castell and Sons"],"http://127.0.0.1:44475/item/1":["Dunmore Supply"],"http://127.0.0.1:44475/item/0":["Castell and Sons"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:19","fields":["maker"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null}]},"counts":{"":[{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0},{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0}]},"replies":{}}');
INSERT INTO "vidas_baselines" VALUES(4,1,4,'2026-12-31 00:25:47.000000','run 5','13bcf06686b2fcb8f9242e23e43c902e 370d5643cbb90e5f736e79354e3367c3 3df872cf4d5b5dc68442dd7b26b324e7 c8b007572aa9220e686a63d04089261e d32cc9d066e020c987aeffdcaa038795 d983c18675b01924e9ba75dc991c9c17','{"provisional":false,"code":"974e1fe3ead5978c","hashes":{"keys":{"82a3537ff0dbce7e":"1d938c396ea35a5e","683b531f41ec88a2":"5a84f184e6231e7b","878c240fd717f39d":"6af95975b5eba915"},"shared":"b22645d78238f452"},"pipelines":"","profiles":{"dict from parse_item":{"items":48,"records":{"runs":3,"items":36,"repeated":0,"turnover":[{"new":0.0,"changed":0.0}]},"fields":{"name":{"origin":{"runs":3,"items":36,"present":36,"filled":36,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Ember Grove Kestrel Amber"],["Lantern Grove Cedar"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Lantern Grove Cedar"],["Ember Grove Kestrel Amber"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Cedar Brisk Fable"],["Ember Fable Juniper"],["Nimble Amber Ember Ivory"],["Cedar Ember Brisk"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Ember Grove Kestrel Amber"],["Lantern Ember Cedar Nimble"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Pebble Meadow Ember"],["Ember Fable Juniper"],["Lantern Grove Cedar"],["Cedar Brisk Fable"],["Cedar Ember Brisk"],["Nimble Amber Ember Ivory"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":true},"price":{"origin":{"runs":2,"items":24,"present":24,"filled":24,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["$29.33"],["$6.36"],["$91.10"],["$14.78"],["$29.15"],["$9.10"],["$88.77"],["$55.71"],["$26.95"],["$65.90"],["$68.67"],["$67.61"],["$29.33"],["$6.36"],["$14.78"],["$91.10"],["$88.77"],["$55.71"],["$9.10"],["$65.90"],["$29.15"],["$26.95"],["$68.67"],["$67.61"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":29.33},{"items":12,"filled":12,"doubled":0.0,"typical":29.33}],"was_damaged":true},"maker":{"origin":{"runs":3,"items":36,"present":36,"filled":36,"lists":0,"unchanged":3,"longest_streak":2,"longest_gap":0,"sample":[["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Castell and Sons"],["Eklund Brothers"],["Castell and Sons"],["Dunmore Supply"],["Eklund Brothers"],["Dunmore Supply"],["Abara Works"],["Castell and Sons"],["Abara Works"],["Belmont Tools"],["Belmont Tools"],["Eklund Brothers"],["Abara Works"],["Castell and Sons"],["Dunmore Supply"],["Castell and Sons"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null},{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":true}},"sample":{"latest":[{"texts":{"name":"Nimble Amber Ember Ivory","price":"$67.61","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/0"},{"texts":{"name":"Opal Harbor Ivory Juniper","price":"$29.33","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/11"},{"texts":{"name":"Nimble Harbor Juniper","price":"$6.36","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/10"},{"texts":{"name":"Lantern Ember Cedar Nimble","price":"$91.10","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/9"},{"texts":{"name":"Lantern Grove Cedar","price":"$29.15","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/8"},{"texts":{"name":"Ember Grove Kestrel Amber","price":"$14.78","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/7"},{"texts":{"name":"Pebble Meadow Ember","price":"$9.10","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/6"},{"texts":{"name":"Lantern Meadow Pebble Nimble","price":"$88.77","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/5"},{"texts":{"name":"Juniper Brisk Lantern","price":"$55.71","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/4"},{"texts":{"name":"Ember Fable Juniper","price":"$65.90","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/3"},{"texts":{"name":"Cedar Brisk Fable","price":"$26.95","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/2"},{"texts":{"name":"Cedar Ember Brisk","price":"$68.67","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/1"}],"earlier":[],"arguments":""}}},"queries":{"parse":[{"query":{"expression":{"language":"css","text":"a.item","variables":[]},"parent":null},"usual":{"scopes":1,"filled":1,"hits":12,"most_hits":12,"label":"","records":{"http://127.0.0.1:44475/":["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/1","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/11"]},"first_only":false,"is_sliced":false,"attribute":null,"is_link":true},"source":"spider.py:13","fields":[],"may_post":false,"idle_share":0.25,"samples":["d983c18675b01924e9ba75dc991c9c17"],"path":null}],"parse_item":[{"query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"usual":{"scopes":21,"filled":21,"hits":21,"most_hits":1,"label":"log out","records":{"http://127.0.0.1:44475/item/11":["Opal Harbor Ivory Juniper"],"http://127.0.0.1:44475/item/10":["Nimble Harbor Juniper"],"http://127.0.0.1:44475/item/7":["Ember Grove Kestrel Amber"],"http://127.0.0.1:44475/item/9":["Lantern Ember Cedar Nimble"],"http://127.0.0.1:44475/item/5":["Lantern Meadow Pebble Nimble"],"http://127.0.0.1:44475/item/4":["Juniper Brisk Lantern"],"http://127.0.0.1:44475/item/6":["Pebble Meadow Ember"],"http://127.0.0.1:44475/item/3":["Ember Fable Juniper"],"http://127.0.0.1:44475/item/8":["Lantern Grove Cedar"],"http://127.0.0.1:44475/item/2":["Cedar Brisk Fable"],"http://127.0.0.1:44475/item/1":["Cedar Ember Brisk"],"http://127.0.0.1:44475/item/0":["Nimble Amber Ember Ivory"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:17","fields":["name"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null},{"query":{"expression":{"language":"css","text":"p.price::text","variables":[]},"parent":null},"usual":{"scopes":18,"filled":18,"hits":18,"most_hits":1,"label":"","records":{"http://127.0.0.1:44475/item/11":["$29.33"],"http://127.0.0.1:44475/item/10":["$6.36"],"http://127.0.0.1:44475/item/7":["$14.78"],"http://127.0.0.1:44475/item/9":["$91.10"],"http://127.0.0.1:44475/item/5":["$88.77"],"http://127.0.0.1:44475/item/4":["$55.71"],"http://127.0.0.1:44475/item/6":["$9.10"],"http://127.0.0.1:44475/item/3":["$65.90"],"http://127.0.0.1:44475/item/8":["$29.15"],"http://127.0.0.1:44475/item/2":["$26.95"],"http://127.0.0.1:44475/item/1":["$68.67"],"http://127.0.0.1:44475/item/0":["$67.61"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:18","fields":["price"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null},{"query":{"expression":{"language":"css","text":"a.maker::text","variables":[]},"parent":null},"usual":{"scopes":21,"filled":21,"hits":21,"most_hits":1,"label":"maker","records":{"http://127.0.0.1:44475/item/11":["Eklund Brothers"],"http://127.0.0.1:44475/item/10":["Dunmore Supply"],"http://127.0.0.1:44475/item/7":["Abara Works"],"http://127.0.0.1:44475/item/9":["Castell and Sons"],"http://127.0.0.1:44475/item/5":["Abara Works"],"http://127.0.0.1:44475/item/4":["Belmont Tools"],"http://127.0.0.1:44475/item/6":["Belmont Tools"],"http://127.0.0.1:44475/item/3":["Eklund Brothers"],"http://127.0.0.1:44475/item/8":["Abara Works"],"http://127.0.0.1:44475/item/2":["Castell and Sons"],"http://127.0.0.1:44475/item/1":["Dunmore Supply"],"http://127.0.0.1:44475/item/0":["Castell and Sons"]},"first_only":true,"is_sliced":false,"attribute":null,"is_link":false},"source":"spider.py:19","fields":["maker"],"may_post":false,"idle_share":0.038,"samples":["c8b007572aa9220e686a63d04089261e","370d5643cbb90e5f736e79354e3367c3","13bcf06686b2fcb8f9242e23e43c902e","3df872cf4d5b5dc68442dd7b26b324e7","d32cc9d066e020c987aeffdcaa038795"],"path":null}]},"counts":{"":[{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0},{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0},{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0}]},"replies":{}}');
CREATE TABLE vidas_clusterings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	created_at DATETIME NOT NULL, 
	ready BOOLEAN NOT NULL, 
	size INTEGER NOT NULL, 
	inserted INTEGER NOT NULL, 
	data TEXT NOT NULL
);
INSERT INTO "vidas_clusterings" VALUES(2,'2026-12-31 00:26:29.000000',1,4,0,'{"space":{"n":2,"weights":{"e ":1.511,"em":1.511," e":1.916," m":1.916," p":1.916," r":1.916," t":1.916,"ai":1.916,"be":1.916,"er":1.916,"il":1.916,"it":1.916,"l ":1.916,"le":1.916,"ma":1.916,"mb":1.916,"me":1.916,"pw":1.916,"r ":1.916,"re":1.916,"ti":1.916,"tl":1.916,"w ":1.916},"unseen":1.851},"radius":0.5}');
CREATE TABLE vidas_decisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	incident_id INTEGER NOT NULL, 
	acknowledged_at DATETIME, 
	muted_until DATETIME, 
	resolution TEXT, 
	note TEXT, 
	UNIQUE (incident_id), 
	FOREIGN KEY(incident_id) REFERENCES vidas_incidents (id) ON DELETE CASCADE
);
INSERT INTO "vidas_decisions" VALUES(1,1,'2026-12-31 00:25:13.000000',NULL,'recovered',NULL);
INSERT INTO "vidas_decisions" VALUES(2,2,NULL,NULL,'recovered',NULL);
CREATE TABLE vidas_deliveries (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	notice_id INTEGER NOT NULL, 
	recipient TEXT NOT NULL, 
	attempts INTEGER NOT NULL, 
	due_at DATETIME, 
	UNIQUE (notice_id, recipient), 
	FOREIGN KEY(notice_id) REFERENCES vidas_notices (id) ON DELETE CASCADE
);
INSERT INTO "vidas_deliveries" VALUES(1,1,'c8059a71208ecd01',1,NULL);
INSERT INTO "vidas_deliveries" VALUES(2,3,'c8059a71208ecd01',1,NULL);
INSERT INTO "vidas_deliveries" VALUES(3,2,'c8059a71208ecd01',1,NULL);
INSERT INTO "vidas_deliveries" VALUES(4,4,'c8059a71208ecd01',1,NULL);
INSERT INTO "vidas_deliveries" VALUES(5,5,'c8059a71208ecd01',1,NULL);
INSERT INTO "vidas_deliveries" VALUES(6,6,'c8059a71208ecd01',1,NULL);
CREATE TABLE vidas_fields (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	form_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	wording_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	name TEXT NOT NULL, 
	label TEXT, 
	type TEXT, 
	confidence FLOAT, 
	doubt FLOAT, 
	candidates TEXT, meaning_id INTEGER, change TEXT, 
	FOREIGN KEY(form_id) REFERENCES vidas_forms (id) ON DELETE CASCADE, 
	FOREIGN KEY(wording_id) REFERENCES vidas_wordings (id)
);
INSERT INTO "vidas_fields" VALUES(3,2,1,5,'text','q','Title','search query',0.989,NULL,'[{"type":"search query","confidence":0.989}]',6,NULL);
INSERT INTO "vidas_fields" VALUES(4,1,1,1,'text','email','Email','email',0.996,NULL,'[{"type":"email","confidence":0.996}]',3,NULL);
INSERT INTO "vidas_fields" VALUES(5,1,2,2,'password','pw',NULL,'password',1.0,NULL,'[{"type":"password","confidence":1.0}]',4,NULL);
INSERT INTO "vidas_fields" VALUES(6,1,3,7,'checkbox','stay','Remember me','remember me checkbox',0.997,NULL,'[{"type":"remember me checkbox","confidence":0.997}]',8,NULL);
CREATE TABLE vidas_form_changes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	form_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	url TEXT NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(form_id) REFERENCES vidas_forms (id) ON DELETE CASCADE
);
INSERT INTO "vidas_form_changes" VALUES(1,1,'2026-12-31 00:26:19.000000','https://shop.example/account','["''Remember me'' was added"]');
CREATE TABLE vidas_form_corrections (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	form_id INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(form_id) REFERENCES vidas_forms (id) ON DELETE CASCADE
);
INSERT INTO "vidas_form_corrections" VALUES(1,2,'{"form_type":"book search","fields":[]}');
CREATE TABLE vidas_form_pages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest TEXT NOT NULL, 
	url TEXT NOT NULL, 
	UNIQUE (digest)
);
INSERT INTO "vidas_form_pages" VALUES(1,'3054a736c749f3774bdd4cf2','https://shop.example/account');
CREATE TABLE vidas_form_typists (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL
);
INSERT INTO "vidas_form_typists" VALUES(1,'{"version":"0.2.0","method":"default"}');
CREATE TABLE vidas_forms (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	wordings TEXT NOT NULL, 
	first_seen DATETIME NOT NULL, 
	last_seen DATETIME NOT NULL, 
	changed_at DATETIME, 
	gone_at DATETIME, 
	type TEXT, 
	confidence FLOAT, 
	lessons INTEGER NOT NULL, 
	data TEXT NOT NULL, subject TEXT, meanings TEXT, 
	UNIQUE (site, digest)
);
INSERT INTO "vidas_forms" VALUES(1,'shop.example','4577cfeb37104f8ca539711c','1 2 7','2026-12-31 00:26:14.000000','2026-12-31 00:26:19.000000','2026-12-31 00:26:19.000000',NULL,'login',0.952,2,'{"url":"https://shop.example/account","action":"https://shop.example/account","method":"post","has_tag":true,"name":"","id":"","classes":"","text":"Email Remember me","heading":"","links":[],"controls":[{"kind":"text","name":"email","label":"Email","position":0,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false},{"kind":"password","name":"pw","label":null,"position":1,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false},{"kind":"checkbox","name":"stay","label":"Remember me","position":2,"values":["on"],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}],"fields":[{"kind":"text","name":"email","label":"Email","values":[],"controls":[{"kind":"text","name":"email","label":"Email","position":0,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}]},{"kind":"password","name":"pw","label":null,"values":[],"controls":[{"kind":"password","name":"pw","label":null,"position":1,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}]},{"kind":"checkbox","name":"stay","label":"Remember me","values":[],"controls":[{"kind":"checkbox","name":"stay","label":"Remember me","position":2,"values":["on"],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}]}]}',NULL,'email
password
remember me checkbox');
INSERT INTO "vidas_forms" VALUES(2,'shop.example','363d50ab953bcbe65ba3a9df','5','2026-12-31 00:26:14.000000','2026-12-31 00:26:19.000000',NULL,NULL,'book search',1.0,2,'{"url":"https://shop.example/account","action":"https://shop.example/find","method":"get","has_tag":true,"name":"","id":"","classes":"","text":"Title Search","heading":"","links":[],"controls":[{"kind":"text","name":"q","label":"Title","position":2,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false},{"kind":"submit","name":"","label":"Search","position":3,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}],"fields":[{"kind":"text","name":"q","label":"Title","values":[],"controls":[{"kind":"text","name":"q","label":"Title","position":2,"values":[],"id":"","classes":"","placeholder":"","title":"","autocomplete":"","required":false,"readonly":false,"max_length":null,"concealed":false}]}]}','book search','search query');
CREATE TABLE vidas_incidents (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site_id INTEGER NOT NULL, 
	cause TEXT NOT NULL, 
	opened_at DATETIME NOT NULL, 
	last_seen_at DATETIME NOT NULL, 
	runs INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	closed_at DATETIME, 
	FOREIGN KEY(site_id) REFERENCES vidas_sites (id) ON DELETE CASCADE
);
INSERT INTO "vidas_incidents" VALUES(1,1,'blocked','2026-12-31 00:25:09.000000','2026-12-31 00:25:09.000000',1,'{"subjects":["blocked","count "],"fields":[],"alarms":[{"field":"","symptom":"fewer","reason":"the run gave 0 items, where 12 are usual","share":1.0,"before":[],"after":[],"query":"","source":"","mended":false,"subject":"count "},{"field":"","symptom":"blocked","reason":"1 of 1 requests were refused or met a block page","share":1.0,"before":[],"after":[{"value":"HTTP 403","url":"http://127.0.0.1:44475/"}],"query":"","source":"","mended":false,"subject":"blocked"}]}','2026-12-31 00:25:19.000000');
INSERT INTO "vidas_incidents" VALUES(2,1,'field-gone','2026-12-31 00:25:19.000000','2026-12-31 00:25:19.000000',1,'{"subjects":["query parse_item: css(''p.price::text'')"],"fields":["price"],"alarms":[{"field":"price","symptom":"unmatched","reason":"finds nothing on 12 of 12 pages, and no replacement is certain enough","share":1.0,"before":["$29.33","$6.36","$91.10"],"after":[{"value":"","url":"http://127.0.0.1:44475/item/11"},{"value":"","url":"http://127.0.0.1:44475/item/10"},{"value":"","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''p.price::text'')","source":"spider.py:18","mended":false,"subject":"query parse_item: css(''p.price::text'')"}]}','2026-12-31 00:25:31.000000');
INSERT INTO "vidas_incidents" VALUES(3,1,'redesign','2026-12-31 00:25:46.000000','2026-12-31 00:25:46.000000',1,'{"subjects":["query parse_item: css(''a.maker::text'')","query parse_item: css(''h1.name::text'')","query parse_item: css(''p.price::text'')"],"fields":["maker","name","price"],"alarms":[{"field":"name","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["Opal Harbor Ivory Juniper","Nimble Harbor Juniper","Lantern Ember Cedar Nimble"],"after":[{"value":"Opal Harbor Ivory Juniper","url":"http://127.0.0.1:44475/item/11"},{"value":"Nimble Harbor Juniper","url":"http://127.0.0.1:44475/item/10"},{"value":"Lantern Ember Cedar Nimble","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''h1.name::text'')","source":"spider.py:17","mended":true,"subject":"query parse_item: css(''h1.name::text'')"},{"field":"price","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["$29.33","$6.36","$91.10"],"after":[{"value":"$29.33","url":"http://127.0.0.1:44475/item/11"},{"value":"$6.36","url":"http://127.0.0.1:44475/item/10"},{"value":"$91.10","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''p.price::text'')","source":"spider.py:18","mended":true,"subject":"query parse_item: css(''p.price::text'')"},{"field":"maker","symptom":"moved","reason":"finds nothing on 12 of 12 pages","share":1.0,"before":["Eklund Brothers","Dunmore Supply","Castell and Sons"],"after":[{"value":"Eklund Brothers","url":"http://127.0.0.1:44475/item/11"},{"value":"Dunmore Supply","url":"http://127.0.0.1:44475/item/10"},{"value":"Castell and Sons","url":"http://127.0.0.1:44475/item/9"}],"query":"css(''a.maker::text'')","source":"spider.py:19","mended":true,"subject":"query parse_item: css(''a.maker::text'')"}]}',NULL);
CREATE TABLE vidas_lapses (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	after_run INTEGER NOT NULL, 
	UNIQUE (spider_id, kind), 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE
);
INSERT INTO "vidas_lapses" VALUES(1,2,'unchecked',0);
CREATE TABLE vidas_lessons (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	incident_id INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	UNIQUE (incident_id), 
	FOREIGN KEY(incident_id) REFERENCES vidas_incidents (id) ON DELETE CASCADE
);
INSERT INTO "vidas_lessons" VALUES(3,3,'{"profiles":{"dict from parse_item":{"items":12,"records":{"runs":1,"items":12,"repeated":0,"turnover":[]},"fields":{"name":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["Nimble Amber Ember Ivory"],["Opal Harbor Ivory Juniper"],["Nimble Harbor Juniper"],["Lantern Ember Cedar Nimble"],["Lantern Grove Cedar"],["Ember Grove Kestrel Amber"],["Pebble Meadow Ember"],["Lantern Meadow Pebble Nimble"],["Juniper Brisk Lantern"],["Ember Fable Juniper"],["Cedar Brisk Fable"],["Cedar Ember Brisk"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false},"price":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":0,"longest_streak":1,"longest_gap":0,"sample":[["$67.61"],["$29.33"],["$6.36"],["$91.10"],["$29.15"],["$14.78"],["$9.10"],["$88.77"],["$55.71"],["$65.90"],["$26.95"],["$68.67"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":29.33}],"was_damaged":false},"maker":{"origin":{"runs":1,"items":12,"present":12,"filled":12,"lists":0,"unchanged":1,"longest_streak":2,"longest_gap":0,"sample":[["Castell and Sons"],["Eklund Brothers"],["Dunmore Supply"],["Castell and Sons"],["Abara Works"],["Abara Works"],["Belmont Tools"],["Abara Works"],["Belmont Tools"],["Eklund Brothers"],["Castell and Sons"],["Dunmore Supply"]],"starts_with":{},"ends_with":{}},"recent":{"runs":0,"items":0,"present":0,"filled":0,"lists":0,"unchanged":0,"longest_streak":0,"longest_gap":0,"sample":[],"starts_with":{},"ends_with":{}},"history":[{"items":12,"filled":12,"doubled":0.0,"typical":null}],"was_damaged":false}},"sample":{"latest":[{"texts":{"name":"Nimble Amber Ember Ivory","price":"$67.61","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/0"},{"texts":{"name":"Opal Harbor Ivory Juniper","price":"$29.33","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/11"},{"texts":{"name":"Nimble Harbor Juniper","price":"$6.36","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/10"},{"texts":{"name":"Lantern Ember Cedar Nimble","price":"$91.10","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/9"},{"texts":{"name":"Lantern Grove Cedar","price":"$29.15","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/8"},{"texts":{"name":"Ember Grove Kestrel Amber","price":"$14.78","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/7"},{"texts":{"name":"Pebble Meadow Ember","price":"$9.10","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/6"},{"texts":{"name":"Lantern Meadow Pebble Nimble","price":"$88.77","maker":"Abara Works"},"url":"http://127.0.0.1:44475/item/5"},{"texts":{"name":"Juniper Brisk Lantern","price":"$55.71","maker":"Belmont Tools"},"url":"http://127.0.0.1:44475/item/4"},{"texts":{"name":"Ember Fable Juniper","price":"$65.90","maker":"Eklund Brothers"},"url":"http://127.0.0.1:44475/item/3"},{"texts":{"name":"Cedar Brisk Fable","price":"$26.95","maker":"Castell and Sons"},"url":"http://127.0.0.1:44475/item/2"},{"texts":{"name":"Cedar Ember Brisk","price":"$68.67","maker":"Dunmore Supply"},"url":"http://127.0.0.1:44475/item/1"}],"earlier":[],"arguments":""}}},"counts":{"":{"items":{"dict from parse_item":12},"requests":13,"failed":0,"raised":0,"is_doubted":false,"lost":{},"dropped":{},"failed_items":0}},"has_lost_requests":false}');
CREATE TABLE vidas_members (
	clustering_id INTEGER NOT NULL, 
	wording_id INTEGER NOT NULL, 
	centroid_id INTEGER NOT NULL, 
	inserted BOOLEAN NOT NULL, 
	PRIMARY KEY (clustering_id, wording_id)
);
INSERT INTO "vidas_members" VALUES(2,1,1,0);
INSERT INTO "vidas_members" VALUES(2,2,2,0);
INSERT INTO "vidas_members" VALUES(2,5,5,0);
INSERT INTO "vidas_members" VALUES(2,7,7,0);
CREATE TABLE vidas_models (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	inputs TEXT NOT NULL, 
	checksum TEXT NOT NULL, 
	UNIQUE (name)
);
INSERT INTO "vidas_models" VALUES(4,'released-shop-127.0.0.1-dict-from-parse-item-9199666b.joblib','0ba7b8834774c6f0eb75554fd7bdf3360a4b55d4d230adb6fcc1e2c85ecfc790','0e6789f74246ff9510abbb48d71227807846d08fff486720d093d64a4ea73b5b');
CREATE TABLE vidas_notices (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	incident_id INTEGER, 
	created_at DATETIME NOT NULL, 
	is_addressed BOOLEAN NOT NULL, 
	kind TEXT NOT NULL, 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE, 
	FOREIGN KEY(incident_id) REFERENCES vidas_incidents (id) ON DELETE CASCADE
);
INSERT INTO "vidas_notices" VALUES(1,1,1,'2026-12-31 00:25:09.000000',1,'opened');
INSERT INTO "vidas_notices" VALUES(2,1,2,'2026-12-31 00:25:19.000000',1,'opened');
INSERT INTO "vidas_notices" VALUES(3,1,1,'2026-12-31 00:25:19.000000',1,'closed');
INSERT INTO "vidas_notices" VALUES(4,1,2,'2026-12-31 00:25:31.000000',1,'closed');
INSERT INTO "vidas_notices" VALUES(5,1,3,'2026-12-31 00:25:47.000000',1,'opened');
INSERT INTO "vidas_notices" VALUES(6,2,NULL,'2026-12-31 00:26:09.000000',1,'unchecked');
CREATE TABLE vidas_offers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	worker_id INTEGER NOT NULL, 
	domain TEXT NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(worker_id) REFERENCES vidas_workers (id) ON DELETE CASCADE
);
INSERT INTO "vidas_offers" VALUES(1,1,'127.0.0.1','{"kind":"query","callback":"parse_item","query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"replacement":{"language":"css","text":"h2.product-name::text","variables":[]},"misread":false,"layout":{"gained":[416781762,681277248,884855856,1917347000,2518384413,2762512566,2913429311,3115619884,3286723354,3522459279,3579085865],"lost":[1078509271,2367807825,2368763072,3010245217,3638840685,3951376779,4252589388]},"confidence":0.99,"evidence":["100% of the values are unchanged in the pages or rows seen before (8)","classes and attributes use the same words","8 of 8 values were seen before","they still come after ''log out''","the values look as they did","the tags around them are alike","they hold most of the page''s text"],"source":"spider.py:17","fields":["name"],"examples":[{"value":"Opal Harbor Ivory Juniper","url":"http://127.0.0.1:44475/item/11"},{"value":"Nimble Harbor Juniper","url":"http://127.0.0.1:44475/item/10"},{"value":"Lantern Ember Cedar Nimble","url":"http://127.0.0.1:44475/item/9"}],"arguments":"","doubt":"","is_withdrawn":false}');
CREATE TABLE vidas_pages (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	incident_id INTEGER NOT NULL, 
	callback TEXT NOT NULL, 
	url TEXT NOT NULL, 
	body BLOB NOT NULL, 
	FOREIGN KEY(incident_id) REFERENCES vidas_incidents (id) ON DELETE CASCADE
);
INSERT INTO "vidas_pages" VALUES(9,3,'parse_item','http://127.0.0.1:44475/item/11',X'785E4590DD4A03410C855F250C42AFEA407B25A401A54215C50B7D81E94EEC0E9D4E96D96CEBBEBDE90FDBBB90939C7C27D8EA2113B61C22A126CD4CDFAD74E8AF35FAABB2953812C6748414574EA5738401DACABF2BE71D6DE4C0E803C1BD996527833AFA901D587156D19BC1E4326BA428179D11F6DC689262180B6872E8FB95EBAAC4A1D179090776F4D5850C9B50B752E1ED287584F7A1A48EABF12D2E8E86785F4D0DCF8B9C1C3D2C9E1E974BF4DBE9B6658D4A9F617FDEB50A63A4D77D1E4A84972ADA72EDAD6F894D5B734E47AEE334F873125887F136E1A399F989FD1AEE5744B9D273CED055E3E82195260F9141C31FFA9B6C449787FACBF7FF01417283BF');
INSERT INTO "vidas_pages" VALUES(10,3,'parse_item','http://127.0.0.1:44475/item/10',X'785E4550D16AC3300CFC1563067DEA0C1DF449110CF250C6B697EE079C586D4C1DCB384EBBFCFD9464A46FC79D74BA1374A50F081D5987507C0984E78E13981583599586DD84E0FC5D7957E9C2492358D565BA54DA683C714F602CAA2719F8CA63D1F8C957256056C188C1E6B26B39168A658730505B3C478971506DB0C350E994D98D6DD947DB93C66FDF3781D4C9E686B3FA18A34F9425DB61719378CF35DFD23EF243E3CBF1F5ED08A6D9CE4A4D57F0CBDEE65541E01CD663EC39933A8F29854968E92A524DC1DF29CFC43AF7F36055DB6958278C132FB3A55E6B5D980B657C0F41A52C2906E5631B4647AAD85F30FFB2045A5E6996BFFF0145BD81DA');
INSERT INTO "vidas_pages" VALUES(11,3,'parse_item','http://127.0.0.1:44475/item/9',X'785E4590C16EC2300C865FC58A26716219DC26A5962698B4C3B60B7B81B43134228DABD485F1F6F35A546E76FE3FBF3FDBB5D225742DF9804EA224C243CBBDB373EDECACD41C6EE842BC400C9511EE0D3A0F6DA16365ACC10FEEC8598FF0784C7CE2510C7EF209B4F8579DD5802565D57016CAB24237502391B3626CA1497E182AD3170E6323EBEC3BD210AFD692E1BDABA9C08E822FF01DBB3AE9D4763B452AE3E36F6C689DF96AF0E975F3BC7971B65E86EBB241F0CB9FA9288F681770E707A194C0E70007CE830ABAB38A7B4AF142E5B6387FAE0C7B7FBB3B6CD034BBD0CFEB1D999515DF34AF2F0A3240CC4D1A0381F85F67EFB2224D27B5D3FDFF00F2EF83E0');
INSERT INTO "vidas_pages" VALUES(12,3,'parse_item','http://127.0.0.1:44475/item/8',X'785E4590416BC3300C85FF8A31839E3AB3C00E03455056D80EDB69839D1D5B6D4C1D2B384EBAFCFB6949496F0F3DE9E993A02D5D4468C97A84124A24FC6AB907B36A30ABD3B09F117C9854F0B52EDC6B04ABDA4CA75A1B8DEFDC11188BEA5E8C7CE6B168FCE0B312F1EF8291802D65E738154A658730902B81936054CA453B0CB5EE33FBD1957DB21D498895D69CD45BE689D42B799B85AC5AB204EE3E141CED135F353E542F8F4FCF609A6DAB5CE90B7EDA0BC9AC28F01E0F8DCD56FD70BE0C52933BA57EA41826CAF3D6F47D6575B4F3ADC37809321BF17AD28959F8F010A3EAB3300C2A2417474FAAD85F30375B6896379AE5E77FD4727FB6');
INSERT INTO "vidas_pages" VALUES(13,3,'parse_item','http://127.0.0.1:44475/item/7',X'785E4550CB6AC3400CFC15B114724A9784427B5004869416DA9E5AE879ED55E2256BCBAC95A4F9FB2A0F9CDB30238D6684AD7699B0E51009356966FA6E65407FC5E8AF4A2DF14418D301525C3995C11106680B6F56CE3B7A978ED107823B99652B7B75F4295B307056D19BC1E4326BA457EE75463872A3497A8BB1842687715CB9A148DC373AEF43C78E5EBB9A0BBC1539307CF0A885335467CEF22D2F8E16F1BE9A1A9EF77274F4B0787A7C7E415F4FB7AD6B54FA0ABBF3AE218C91AA3A9400BF5276A371D6D6F835E774E0729A867E8E02EB70BA4DF868467ECA7D2DB611512E54E50C43B10C23A4BEC9FBC8A0E10FFD4DB6349767FACBE7FF01E85681D2');
INSERT INTO "vidas_pages" VALUES(14,3,'parse_item','http://127.0.0.1:44475/item/6',X'785E4590D16AC3300C457FC598419F3A6F7D1B2882950EF6B0C260FD01C7561B33C70A8ED32C7F3F3529E99BD095AECE1534A58D080D598F504289843F0D7760961ACCA2D4EC27041FAE2AF84A17EE3482554DA673A58DC64F6E098C45F56846BEF050347EF145497153C188C1EAB2719C0AA5B241E8C995C0493076CA45DBF795EE32FBC1956DB22D69FCA6BA8EA48EC2C2A3FA686BCA42B69BBD04EEB1141C6D138F1A9FDE9E5F5FC0D4EB5109E90B1EEDEF6D552AF01EF7145B815027E6D84B57828A72A018AE94A775EC34B23AD8E93E61BC58991579C974662E94F13D46D56581E855482E0E9E54B17F60EEB2F0CC7F34F3D3FF016A668050');
INSERT INTO "vidas_pages" VALUES(15,3,'parse_item','http://127.0.0.1:44475/item/5',X'785E4590416BC3300C85FF8A30839E3A432FEDC111147AD8611D830D76766CB53175ACE038CDF2EFA725253D597E7A7EFE24D39436A269C87A34259448F8D57067F4521BBD746AF6131A1FEE107CA50A770A8D8526D3A5525AE11BB764B445788A91AF3C1485EF7C0529FEBB464BC09AB2719C0AA5B241D3932B819360ECC045DBF795EA32FBC1956DB22D4988156B4E7016181EE193EA3A127C84560E41DCCDA142F97C1D1C6D138F0A5F0E87D7FDDEE87AFD5EC6F505CFF64659888ADC3C1E6B9B2DFC70BEF5A2C9C0A29F28863BE569357D8F0C273B3D1CDA4B905ED197D92ECC028AC718A1CBC2D043482E0E9EA0D85FA31F6DA199F7A9E7E5FF01917B82FF');
INSERT INTO "vidas_pages" VALUES(16,3,'parse_item','http://127.0.0.1:44475/item/4',X'785E4590C16EC2300C865FC58A267162D190D02EA9A5210ED3C44EE305426268441A57490AEBDBCF6B51B939FEED3FDF6FD3D62EA269C97A3435D448F8D3726FF45C1B3D2B27F6231A1F6E107CA32AF70A8D8536D3B9515AE1277764B4457836235F78A80A0F7C0129FE55A3C5607159394E95525DA129E46AE024181B70D196D2A83EB31F5C5D27DB91C2AF21859E32EC722857385859CC49D836939BE03DD782A375E2BBC297EDF6F5FDCDE8D3F2AFE4F415BFED95B2A0547979DC51EC84038ECCB14857B28AB2A7186E94C765EC7867D8DBF131A1BD58E9857A8E7566162AFC8811FA2C1405427271F004D5FE1AFD9085673AA59EEEFE07306981A2');
CREATE TABLE vidas_postings (
	"key" TEXT NOT NULL, 
	entries BLOB NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "vidas_postings" VALUES('=email',X'010000008836');
INSERT INTO "vidas_postings" VALUES('mai',X'010000008836');
INSERT INTO "vidas_postings" VALUES('il ',X'010000008836');
INSERT INTO "vidas_postings" VALUES('ail',X'010000008836');
INSERT INTO "vidas_postings" VALUES('ema',X'010000008836');
INSERT INTO "vidas_postings" VALUES(' em',X'010000008836');
INSERT INTO "vidas_postings" VALUES('pw ',X'020000009E38');
INSERT INTO "vidas_postings" VALUES('=pw',X'020000009E38');
INSERT INTO "vidas_postings" VALUES(' pw',X'020000009E38');
INSERT INTO "vidas_postings" VALUES('=title',X'050000008836');
INSERT INTO "vidas_postings" VALUES('tle',X'050000008836');
INSERT INTO "vidas_postings" VALUES(' ti',X'050000008836');
INSERT INTO "vidas_postings" VALUES('tit',X'050000008836');
INSERT INTO "vidas_postings" VALUES('itl',X'050000008836');
INSERT INTO "vidas_postings" VALUES('le ',X'050000008836');
INSERT INTO "vidas_postings" VALUES('=remember me',X'070000004734');
INSERT INTO "vidas_postings" VALUES(' me',X'070000004734');
INSERT INTO "vidas_postings" VALUES('=remember',X'070000004734');
INSERT INTO "vidas_postings" VALUES('eme',X'070000004734');
INSERT INTO "vidas_postings" VALUES('rem',X'070000004734');
INSERT INTO "vidas_postings" VALUES('mbe',X'070000004734');
INSERT INTO "vidas_postings" VALUES('emb',X'070000004734');
INSERT INTO "vidas_postings" VALUES('ber',X'070000004734');
INSERT INTO "vidas_postings" VALUES('=me',X'070000004734');
INSERT INTO "vidas_postings" VALUES('mem',X'070000004734');
INSERT INTO "vidas_postings" VALUES('er ',X'070000004734');
INSERT INTO "vidas_postings" VALUES('me ',X'070000004734');
INSERT INTO "vidas_postings" VALUES('r m',X'070000004734');
INSERT INTO "vidas_postings" VALUES(' re',X'070000004734');
CREATE TABLE vidas_quarantine (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	created_at DATETIME NOT NULL, 
	url TEXT NOT NULL, 
	reasons TEXT NOT NULL, 
	data TEXT NOT NULL, 
	released_at DATETIME, 
	taken_by INTEGER, 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE
);
INSERT INTO "vidas_quarantine" VALUES(1,1,'2026-12-31 00:25:18.000000','http://127.0.0.1:44475/item/11','["price is empty; it was always filled"]','["builtins:dict", [["name", "Opal Harbor Ivory Juniper"], ["price", null], ["maker", "Eklund Brothers"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(2,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/10','["price is empty; it was always filled"]','["builtins:dict", [["name", "Nimble Harbor Juniper"], ["price", null], ["maker", "Dunmore Supply"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(3,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/9','["price is empty; it was always filled"]','["builtins:dict", [["name", "Lantern Ember Cedar Nimble"], ["price", null], ["maker", "Castell and Sons"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(4,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/8','["price is empty; it was always filled"]','["builtins:dict", [["name", "Lantern Grove Cedar"], ["price", null], ["maker", "Abara Works"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(5,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/7','["price is empty; it was always filled"]','["builtins:dict", [["name", "Ember Grove Kestrel Amber"], ["price", null], ["maker", "Abara Works"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(6,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/6','["price is empty; it was always filled"]','["builtins:dict", [["name", "Pebble Meadow Ember"], ["price", null], ["maker", "Belmont Tools"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(7,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/5','["price is empty; it was always filled"]','["builtins:dict", [["name", "Lantern Meadow Pebble Nimble"], ["price", null], ["maker", "Abara Works"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(8,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/4','["price is empty; it was always filled"]','["builtins:dict", [["name", "Juniper Brisk Lantern"], ["price", null], ["maker", "Belmont Tools"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(9,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/1','["price is empty; it was always filled"]','["builtins:dict", [["name", "Cedar Ember Brisk"], ["price", null], ["maker", "Dunmore Supply"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(10,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/3','["price is empty; it was always filled"]','["builtins:dict", [["name", "Ember Fable Juniper"], ["price", null], ["maker", "Eklund Brothers"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(11,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/0','["price is empty; it was always filled"]','["builtins:dict", [["name", "Nimble Amber Ember Ivory"], ["price", null], ["maker", "Castell and Sons"]]]',NULL,NULL);
INSERT INTO "vidas_quarantine" VALUES(12,1,'2026-12-31 00:25:19.000000','http://127.0.0.1:44475/item/2','["price is empty; it was always filled"]','["builtins:dict", [["name", "Cedar Brisk Fable"], ["price", null], ["maker", "Castell and Sons"]]]',NULL,NULL);
CREATE TABLE vidas_repairs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	incident_id INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	created_at DATETIME NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(incident_id) REFERENCES vidas_incidents (id) ON DELETE CASCADE
);
INSERT INTO "vidas_repairs" VALUES(1,3,'accepted','2026-12-31 00:25:47.000000','{"kind":"query","callback":"parse_item","query":{"expression":{"language":"css","text":"h1.name::text","variables":[]},"parent":null},"replacement":{"language":"css","text":"h2.product-name::text","variables":[]},"misread":false,"layout":{"gained":[416781762,681277248,884855856,1917347000,2518384413,2762512566,2913429311,3115619884,3286723354,3522459279,3579085865],"lost":[1078509271,2367807825,2368763072,3010245217,3638840685,3951376779,4252589388]},"confidence":0.99,"evidence":["100% of the values are unchanged in the pages or rows seen before (8)","classes and attributes use the same words","8 of 8 values were seen before","they still come after ''log out''","the values look as they did","the tags around them are alike","they hold most of the page''s text"],"source":"spider.py:17","fields":["name"],"examples":[{"value":"Opal Harbor Ivory Juniper","url":"http://127.0.0.1:44475/item/11"},{"value":"Nimble Harbor Juniper","url":"http://127.0.0.1:44475/item/10"},{"value":"Lantern Ember Cedar Nimble","url":"http://127.0.0.1:44475/item/9"}],"arguments":"","doubt":"","is_withdrawn":false}');
INSERT INTO "vidas_repairs" VALUES(2,3,'applied','2026-12-31 00:25:47.000000','{"kind":"query","callback":"parse_item","query":{"expression":{"language":"css","text":"p.price::text","variables":[]},"parent":null},"replacement":{"language":"css","text":"b.price-now::text","variables":[]},"misread":false,"layout":{"gained":[416781762,681277248,884855856,1917347000,2518384413,2762512566,2913429311,3115619884,3286723354,3522459279,3579085865],"lost":[1078509271,2367807825,2368763072,3010245217,3638840685,3951376779,4252589388]},"confidence":0.99,"evidence":["100% of the values are unchanged in the pages or rows seen before (8)","classes and attributes use the same words","8 of 8 values were seen before","the values look as they did"],"source":"spider.py:18","fields":["price"],"examples":[{"value":"$29.33","url":"http://127.0.0.1:44475/item/11"},{"value":"$6.36","url":"http://127.0.0.1:44475/item/10"},{"value":"$91.10","url":"http://127.0.0.1:44475/item/9"}],"arguments":"","doubt":"","is_withdrawn":false}');
INSERT INTO "vidas_repairs" VALUES(3,3,'applied','2026-12-31 00:25:47.000000','{"kind":"query","callback":"parse_item","query":{"expression":{"language":"css","text":"a.maker::text","variables":[]},"parent":null},"replacement":{"language":"xpath","text":"//dt[normalize-space()=\"Maker\"]/following-sibling::dd[1]/text()","variables":[]},"misread":false,"layout":{"gained":[416781762,681277248,884855856,1917347000,2518384413,2762512566,2913429311,3115619884,3286723354,3522459279,3579085865],"lost":[1078509271,2367807825,2368763072,3010245217,3638840685,3951376779,4252589388]},"confidence":0.99,"evidence":["100% of the values are unchanged in the pages or rows seen before (8)","classes and attributes use the same words","they are still labelled ''maker''","5 of 5 values were seen before","the values look as they did"],"source":"spider.py:19","fields":["maker"],"examples":[{"value":"Eklund Brothers","url":"http://127.0.0.1:44475/item/11"},{"value":"Dunmore Supply","url":"http://127.0.0.1:44475/item/10"},{"value":"Castell and Sons","url":"http://127.0.0.1:44475/item/9"}],"arguments":"","doubt":"","is_withdrawn":false}');
CREATE TABLE vidas_runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	started_at DATETIME NOT NULL, 
	verdict TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	items INTEGER NOT NULL, 
	seen_at DATETIME NOT NULL, 
	process TEXT, 
	fills TEXT, 
	ended_at DATETIME, 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE
);
INSERT INTO "vidas_runs" VALUES(1,1,'2026-12-31 00:24:59.000000','learning','finished',12,'2026-12-31 00:24:59.000000','dcb9089abf0b5d90 14815','{"name":1.0,"price":1.0,"maker":1.0}','2026-12-31 00:24:59.000000');
INSERT INTO "vidas_runs" VALUES(2,1,'2026-12-31 00:25:09.000000','broken','finished',0,'2026-12-31 00:25:09.000000','dcb9089abf0b5d90 14870',NULL,'2026-12-31 00:25:09.000000');
INSERT INTO "vidas_runs" VALUES(3,1,'2026-12-31 00:25:18.000000','broken','finished',12,'2026-12-31 00:25:18.000000','dcb9089abf0b5d90 15009','{"name":1.0,"price":0.0,"maker":1.0}','2026-12-31 00:25:19.000000');
INSERT INTO "vidas_runs" VALUES(4,1,'2026-12-31 00:25:31.000000','healthy','finished',12,'2026-12-31 00:25:31.000000','dcb9089abf0b5d90 15219','{"name":1.0,"price":1.0,"maker":1.0}','2026-12-31 00:25:31.000000');
INSERT INTO "vidas_runs" VALUES(5,1,'2026-12-31 00:25:45.000000','repaired','finished',12,'2026-12-31 00:25:45.000000','dcb9089abf0b5d90 15346','{"name":1.0,"price":1.0,"maker":1.0}','2026-12-31 00:25:47.000000');
INSERT INTO "vidas_runs" VALUES(6,2,'2026-12-31 00:26:04.000000','unchecked','VIDAS_REPAIR is ''aply''; use apply, suggest or off',0,'2026-12-31 00:26:04.000000','dcb9089abf0b5d90 15585',NULL,'2026-12-31 00:26:04.000000');
INSERT INTO "vidas_runs" VALUES(7,3,'2026-12-31 00:26:30.000000','unfinished','',5,'2026-12-31 00:26:30.000000',NULL,NULL,NULL);
CREATE TABLE vidas_samples (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	site_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	url TEXT NOT NULL, 
	body BLOB NOT NULL, output TEXT, 
	UNIQUE (site_id, digest), 
	FOREIGN KEY(site_id) REFERENCES vidas_sites (id) ON DELETE CASCADE
);
INSERT INTO "vidas_samples" VALUES(1,1,'d983c18675b01924e9ba75dc991c9c17','http://127.0.0.1:44475/',X'785E95934B4EC3301040AF32F2A64B53FE48EE480501050A54E2044E326D2C9C38729C426F8F632764C10277133919BD97F17C44E92A8DA22459A070CA69C28FD23482C7B3E0319299E280A2507B50C58239D33014124A4BDB05E30C57A622C125C2F4519B9DE91CC3B5D9813FF451C1BDE0D732CB4DEDA87633149DCF40ABDE986BD9B60BA61C556CD4F72FFC84E19BAA324DB0AC32B2701F9E4F7B630F51DDF3FF38E60CEFA890237C6B55FB990C9F8E70C0E041FA5C92E1338631E180C17357AB866C327ECE704020FE7D2D7DE96C9D2CB8F07D8808BCFA7E9A2FD850D667126B9AECB96438808326DC2A19BF1ACBF068CD9EE0855A6749C78E264BAEA7BB444DE869327E33E1B12571248E2CC47C9AC795B499B147F774EEA7F1BD911A063E8CF25F0BEF7723EECDD618DF415C6A0D8D5539B5A0EA5C77058193DF820F61C1E3AEF2B0D83FDDAC467E','{"callback":"parse","items":[],"item_count":0,"has_requests":true,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(2,1,'c8b007572aa9220e686a63d04089261e','http://127.0.0.1:44475/item/11',X'785E4550D14A033110FC9525087D33D43E297B0B16842A8A0F7E417AD936A1B96CC8ED15FBF7E67A55DF8699D9D96130E89008033B4FA85113D357908276C16817652FFE42E8E319A2EF8C4A31840E42E54367ACA19D0C8CD611FC93498E32A9A177394203B38AB605FCA5AC7AC9CA5957EDFB1AFAE4C6B133D90D6CE8B3B8043B57F752E1F52CF5026F538E856BABB3262CBFEE5263DFEC770F8FF79B0DDAD224FA7027AE4F73915BE43013865E4E69CA1EB65534701D973EED62E9741051AEF49C125C434788B94F936750F78DF626A35D76B0D7D17E00A717697F','{"callback":"parse_item","items":[{"name":["Opal Harbor Ivory Juniper"],"price":["$29.33"],"maker":["Eklund Brothers"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(3,1,'370d5643cbb90e5f736e79354e3367c3','http://127.0.0.1:44475/item/10',X'785E4550416A033110FBCA600AB9D584420E6576A0D043084D2F7981773DC99ADA1EE3B543F3FB7AE3B4BD0949A311C2B9044F38B3B184C515CF749A25A1EE18755746B13742EBAEE0ECA08A24456860CE7C1E9456B497C0A80DC13FE9E522B528FA900B34B0AAA85BC05FCA66925838964DFBBE85C99B6519543481157DBA307A86BDC9A36438D4E812E756654B987E9D29BBA9599F76CF2F3BD4A92974345F9C5FD70E8FB4B0128ADE6B0C92194E35257FEB4DDA416F7316299CE9CD7BB8472EE0E2E4AB6528E61BF54346DD17D0F7B97E003F82679A','{"callback":"parse_item","items":[{"name":["Nimble Harbor Juniper"],"price":["$6.36"],"maker":["Dunmore Supply"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(4,1,'3df872cf4d5b5dc68442dd7b26b324e7','http://127.0.0.1:44475/item/9',X'785E4590414FC3300C85FF8A1521ED46E811E45A42D3240EC065BFC06DBC352289AB3443F0EF71D70137CBDFF37B4FC6A9E544380907C2165B123A4E3AA3DF66F41B19347C1386F80931F4AEE9EC0819A62AA7DE79472F9A053D13FC2F939EF5D21CBDEA196C58297A33F873D98D5A9A94B6B3F40EC6C4CBD2BBC259EC868DD402873C4885BD04AEF01EF3902C64EA08E75FF95CE368FABBC7EEBE7B403F1BA237FE90FAB436B979E675E168CF4B9394804B80A396656B64275BAB93AA65D2B329AEAE0BC432A64B1068FC85FE86D16F9FF0D7B7FD00412569A0','{"callback":"parse_item","items":[{"name":["Lantern Ember Cedar Nimble"],"price":["$91.10"],"maker":["Castell and Sons"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(5,1,'13bcf06686b2fcb8f9242e23e43c902e','http://127.0.0.1:44475/item/7',X'785E4590414BC4301085FFCA1084BD190A8222D3811E44413D79F09C36B3DBB04927A4B38BFE7BD3CDAAB7E17D8F378F87B3A64838B3F3841A34327DCC92D1B61B6D23A3F86F421FCE107C6F54B221743017DEF7C61A7A91C4681DC1BF18E5202735F42607A8C746D1D680BF94DD248BF2A2BBFABD8329BA75EDCDE2121B7A4A2317782E726678E5550B471836ADD6E908F3AF3B973055FB4D77777BFF80365744EFEEC8E5712B728D4C9B6068185D71F029E5B8B62ED5DDFAEC45940B0D31C2257085B04CF1E419D47DA1BD62B46D037B19EC07D11F6792','{"callback":"parse_item","items":[{"name":["Ember Grove Kestrel Amber"],"price":["$14.78"],"maker":["Abara Works"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(6,1,'c506740ff12af090e62b4e78fc454232','http://127.0.0.1:44475/item/8',X'785E4590314F03310C85FF8A152175233A240690CF52D50106981898DD8BDB3B351747B9B4827F8FAF29B059FE9E9F9F8D639D23E1281C08EB54A3D0C7A8197DABD137B2D7F04D18A60B4CA17755B32364188B1C7AE71DBDEA2CE899E0BF19F5A8E7EAE84D8F60C54AD19BC19FCB66D05425D58D6DEF6088BC2CBD4B3C8BCDB09192E0A5E8456027818B05E908F3AF2E976930E1DDC3D37DF7883E1BA2773E49795E23DCCCE6B5E168BBE7C2F0A9E5B4B414A66E490EAAB687B631C2D57081290DF11C042A7FA1BF61F4ED7A7F7DD50F5B036576','{"callback":"parse_item","items":[{"name":["Lantern Grove Cedar"],"price":["$29.15"],"maker":["Abara Works"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(7,1,'f8b92110734b8c0485a1bf456c4ef521','http://127.0.0.1:44475/item/11',X'785E4590C16A03310C447F45F892A3C9B56805291492D0D243BFC0592BB189D7325A6D68FEBEBBD9B4BD0D33689E244C3614C2C421125AB6C2F495A4A15F35FA353949BC13C67C831C3B67D21C6180A47CEE9C77B49781D107827FB3C8452673F42E1798C592A29F0BFE5A36BD54E36A9B99BE85BE8471EC5C0D033BFA6CA1C03EE849140E37D13B1CA79A1BEBBCCE96B0D147B8B2BE2CB4E7DCB0188EDEAE65AA115E552CB18E2BB4FD82CF22C64ABB52A069EE79845CFB3245060BDFE89F31FAF558FFF8CC0F80E9618F','{"callback":"parse_item","items":[{"name":["Opal Harbor Ivory Juniper"],"price":[],"maker":["Eklund Brothers"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(8,1,'c90256015bdaa9ddf1bf26c7d1f09d12','http://127.0.0.1:44475/item/10',X'785E4590B16EC3300C447F85D09251C85AD0040A74088A364BBE40B6985828250A3255347F5FBB4EDBED7007DE2389B365219C3944424B264C97592BFA5DA3DF9351E39D30A64F487170A6D51106981B5F07E71D9D3433FA40F06F8ADEB49BA337BDC12AB614FD5AF0D77298B418173BACF4234C12966570256476744E7914865368A33678ED25556EEB2A47C24AEFE183DBD3467ACCE4CD70F4D24BD6C670E9B5CA7DE7D55FE655D5B8D1B308D496265E2095497A64B0F085FE11A3DFEFF43F4FF9069EE35FDC','{"callback":"parse_item","items":[{"name":["Nimble Harbor Juniper"],"price":[],"maker":["Dunmore Supply"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(9,1,'5713cdb4e4c95d2eae3c782686bf59fb','http://127.0.0.1:44475/item/9',X'785E4590C16A03310C447F45F892A3C9B5680525147A687BC91768D74A6C6A5BC6764AF2F7F166D3F6266634F390D0F71409BDB023ECA147A1A3D782769BD16ECEACEE46E8C20F043799AEC51032F82AA7C95843EF9A042D13FC8B51CF7AE9863EF40C63585DB4A3E0AF65B768EE92FB6ED0F7B0446E6D3299938C0C0FA766784BB3543888E30A5F21CD7140FC9EB0D0277F4B7D5971CF605A0543076E5D6204CE0E8E9ADB862DBFE893EA28A6D7B1516A58A441C84BBC3881CE57B44F1BED76AE7DFCE60E138061B6','{"callback":"parse_item","items":[{"name":["Lantern Ember Cedar Nimble"],"price":[],"maker":["Castell and Sons"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(10,1,'48c490b625246a8d4e3087b131ad4a4b','http://127.0.0.1:44475/item/8',X'785E4590BD0EC2300C845FC5CAC218B122D712628001260666D3181A91C6519A22787B52CACF66DDA7BBB38D5DE9036127EC088B2F41E8D869423BCF68677256F72474FE0EDE35A66832840C5D964B63ACA19DF6829609FE62D0AB8EC5D05EAF508789A2AD01BF9445ABB1482C8BDABE8436F0303426722FD5C395E408DBAC77818D38CE75912561A203DF24AFA69E8FA39F0443EB33678693E6DB3057A56FDD45B586D13A0448D9B732808F6D189D40E107DA0F463B9F68DFFF780192655D86','{"callback":"parse_item","items":[{"name":["Lantern Grove Cedar"],"price":[],"maker":["Abara Works"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(11,1,'b42b5ca426d05c49e580030836c3abe4','http://127.0.0.1:44475/item/7',X'785E4590B16EC3300C447F85D09251C85AD0043C042DD076EAD099B6985888640A1213B47F5F3B4ED2ED7007DE238993E544380907428B9684BE262DE8378D7E4B060DBF84215E2186CE991647C830553976CE3B7AD32CE899E0DF4C7AD28B39FAD0132C624DD12F05CF96DDA8B3C96CBB85BE8731716B9D9B398BA3431EA4C26BD5ABC0BB34AB92A05FBD659D3D61A14F3E4B7D5969F7B9BC1A8EFA812BC3B7D673DB80E5013DAA9A54EA538252E3280DE23CA64B1030FE417F8FD16F87FADB57FE00CEA15F9F','{"callback":"parse_item","items":[{"name":["Ember Grove Kestrel Amber"],"price":[],"maker":["Abara Works"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
INSERT INTO "vidas_samples" VALUES(12,1,'d32cc9d066e020c987aeffdcaa038795','http://127.0.0.1:44475/item/5',X'785E45903D6B03310C86FF8A30856C3599128A4E90AD43520A193AEBCE4ECEC43E199F93B6FFBEBA386D270B3D7E3F108E3545C2D1B323ACA1464FC75132DA36A36DA417F74DE8C20D82EB4C956C0819C6E24F9DB1865E2579B44CF0BF8C72966B35B49733E8B050B46AF0E7B21A64AA7EAA2B4D5FC310799E3B3371F2AA612565828366CB27BCFBBE8F1EDE42D2471BAD09F3AF209730A8E269BB7DDE6CD0664574E08B2F2F4B97876B5A1686763D17860F2997B9D5D1DFADD2494403691723DC0D6708D310AFCE43E52FB40F8CB69DC1DE6FF60324EC68BF','{"callback":"parse_item","items":[{"name":["Lantern Meadow Pebble Nimble"],"price":["$88.77"],"maker":["Abara Works"]}],"item_count":1,"has_requests":false,"is_repaired":false}');
CREATE TABLE vidas_schedules (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	stated_at DATETIME NOT NULL, 
	data TEXT NOT NULL, 
	retired_after INTEGER, 
	UNIQUE (spider_id), 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE
);
INSERT INTO "vidas_schedules" VALUES(1,1,'2026-12-31 00:25:58.000000','{"every":null,"days":[],"offset":0,"is_manual":true}',NULL);
CREATE TABLE vidas_sightings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	form_id INTEGER NOT NULL, 
	page_id INTEGER NOT NULL, 
	digest TEXT NOT NULL, 
	target TEXT NOT NULL, 
	FOREIGN KEY(form_id) REFERENCES vidas_forms (id) ON DELETE CASCADE, 
	FOREIGN KEY(page_id) REFERENCES vidas_form_pages (id) ON DELETE CASCADE
);
INSERT INTO "vidas_sightings" VALUES(3,1,1,'4577cfeb37104f8ca539711c','shop.example/account');
INSERT INTO "vidas_sightings" VALUES(4,2,1,'363d50ab953bcbe65ba3a9df','shop.example/find');
CREATE TABLE vidas_sites (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	spider_id INTEGER NOT NULL, 
	domain TEXT NOT NULL, 
	UNIQUE (spider_id, domain), 
	FOREIGN KEY(spider_id) REFERENCES vidas_spiders (id) ON DELETE CASCADE
);
INSERT INTO "vidas_sites" VALUES(1,1,'127.0.0.1');
CREATE TABLE vidas_spiders (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	project TEXT NOT NULL, 
	name TEXT NOT NULL, 
	UNIQUE (project, name)
);
INSERT INTO "vidas_spiders" VALUES(1,'released','shop');
INSERT INTO "vidas_spiders" VALUES(2,'mistyped','shop');
INSERT INTO "vidas_spiders" VALUES(3,'shared','shop');
CREATE TABLE vidas_touches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	repair_id INTEGER NOT NULL, 
	run_id INTEGER NOT NULL, 
	pages INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	FOREIGN KEY(repair_id) REFERENCES vidas_repairs (id) ON DELETE CASCADE, 
	FOREIGN KEY(run_id) REFERENCES vidas_runs (id) ON DELETE CASCADE
);
INSERT INTO "vidas_touches" VALUES(1,1,5,12,'["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/11","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/1"]');
INSERT INTO "vidas_touches" VALUES(2,2,5,12,'["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/11","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/1"]');
INSERT INTO "vidas_touches" VALUES(3,3,5,12,'["http://127.0.0.1:44475/item/0","http://127.0.0.1:44475/item/11","http://127.0.0.1:44475/item/10","http://127.0.0.1:44475/item/9","http://127.0.0.1:44475/item/8","http://127.0.0.1:44475/item/7","http://127.0.0.1:44475/item/6","http://127.0.0.1:44475/item/5","http://127.0.0.1:44475/item/4","http://127.0.0.1:44475/item/3","http://127.0.0.1:44475/item/2","http://127.0.0.1:44475/item/1"]');
CREATE TABLE vidas_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT vidas_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "vidas_version" VALUES('0006');
CREATE TABLE vidas_wordings (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	digest TEXT NOT NULL, 
	label TEXT NOT NULL, 
	options TEXT NOT NULL, 
	UNIQUE (digest)
);
INSERT INTO "vidas_wordings" VALUES(1,'94097c178b8ceaddfd72954c','email','');
INSERT INTO "vidas_wordings" VALUES(2,'ac965cab285360293a158432','pw','');
INSERT INTO "vidas_wordings" VALUES(3,'b9eabcecee165d827e7e4979','email','');
INSERT INTO "vidas_wordings" VALUES(4,'f693d34db2d1ab2b8f636669','password','');
INSERT INTO "vidas_wordings" VALUES(5,'7cec92eab6ea3c46d1eb1a22','title','');
INSERT INTO "vidas_wordings" VALUES(6,'6df87d8fdc007fd3c5b85d74','search query','');
INSERT INTO "vidas_wordings" VALUES(7,'8fe37c2495383a43a1f7b1bf','remember me','');
INSERT INTO "vidas_wordings" VALUES(8,'65e7d5854ab138ac0e0334bf','remember me checkbox','');
CREATE TABLE vidas_workers (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id INTEGER NOT NULL, 
	arguments TEXT NOT NULL, 
	seen_at DATETIME NOT NULL, 
	items INTEGER NOT NULL, 
	turn INTEGER, 
	part BLOB, 
	FOREIGN KEY(run_id) REFERENCES vidas_runs (id) ON DELETE CASCADE
);
INSERT INTO "vidas_workers" VALUES(1,7,'','2026-12-31 00:26:30.000000',5,NULL,NULL);
CREATE INDEX ix_vidas_sites_spider_id ON vidas_sites (spider_id);
CREATE INDEX ix_vidas_runs_seen_at ON vidas_runs (seen_at);
CREATE INDEX ix_vidas_runs_spider_id ON vidas_runs (spider_id);
CREATE INDEX ix_vidas_baselines_site_id ON vidas_baselines (site_id);
CREATE INDEX ix_vidas_samples_site_id ON vidas_samples (site_id);
CREATE INDEX ix_vidas_incidents_site_id ON vidas_incidents (site_id);
CREATE INDEX ix_vidas_pages_incident_id ON vidas_pages (incident_id);
CREATE INDEX ix_vidas_alarms_run_id ON vidas_alarms (run_id);
CREATE INDEX ix_vidas_repairs_incident_id ON vidas_repairs (incident_id);
CREATE INDEX ix_vidas_touches_run_id ON vidas_touches (run_id);
CREATE INDEX ix_vidas_touches_repair_id ON vidas_touches (repair_id);
CREATE INDEX ix_vidas_quarantine_spider_id ON vidas_quarantine (spider_id);
CREATE INDEX ix_vidas_forms_type ON vidas_forms (type);
CREATE INDEX ix_vidas_forms_lessons ON vidas_forms (lessons);
CREATE INDEX ix_vidas_forms_seen ON vidas_forms (site, last_seen);
CREATE INDEX ix_vidas_sightings_page_id ON vidas_sightings (page_id);
CREATE INDEX ix_vidas_sightings_form_id ON vidas_sightings (form_id);
CREATE INDEX ix_vidas_form_changes_form_id ON vidas_form_changes (form_id);
CREATE INDEX ix_vidas_form_corrections_form_id ON vidas_form_corrections (form_id);
CREATE INDEX ix_vidas_fields_doubt ON vidas_fields (doubt);
CREATE INDEX ix_vidas_fields_form_id ON vidas_fields (form_id);
CREATE INDEX ix_vidas_fields_wording ON vidas_fields (wording_id, form_id);
CREATE INDEX ix_vidas_members_centroid ON vidas_members (clustering_id, centroid_id, wording_id);
CREATE INDEX ix_vidas_schedules_spider_id ON vidas_schedules (spider_id);
CREATE INDEX ix_vidas_lapses_spider_id ON vidas_lapses (spider_id);
CREATE INDEX ix_vidas_decisions_incident_id ON vidas_decisions (incident_id);
CREATE INDEX ix_vidas_lessons_incident_id ON vidas_lessons (incident_id);
CREATE INDEX ix_vidas_notices_spider_id ON vidas_notices (spider_id);
CREATE INDEX ix_vidas_notices_incident_id ON vidas_notices (incident_id);
CREATE INDEX ix_vidas_deliveries_notice_id ON vidas_deliveries (notice_id);
CREATE INDEX ix_vidas_deliveries_due_at ON vidas_deliveries (due_at);
CREATE INDEX ix_vidas_workers_run_id ON vidas_workers (run_id);
CREATE INDEX ix_vidas_offers_worker_id ON vidas_offers (worker_id);
CREATE INDEX ix_vidas_forms_subject ON vidas_forms (subject, id);
CREATE INDEX ix_vidas_fields_meaning ON vidas_fields (meaning_id, form_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('vidas_spiders',3);
INSERT INTO "sqlite_sequence" VALUES('vidas_runs',7);
INSERT INTO "sqlite_sequence" VALUES('vidas_sites',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_baselines',4);
INSERT INTO "sqlite_sequence" VALUES('vidas_samples',12);
INSERT INTO "sqlite_sequence" VALUES('vidas_models',4);
INSERT INTO "sqlite_sequence" VALUES('vidas_incidents',3);
INSERT INTO "sqlite_sequence" VALUES('vidas_notices',6);
INSERT INTO "sqlite_sequence" VALUES('vidas_lessons',3);
INSERT INTO "sqlite_sequence" VALUES('vidas_alarms',6);
INSERT INTO "sqlite_sequence" VALUES('vidas_deliveries',6);
INSERT INTO "sqlite_sequence" VALUES('vidas_decisions',2);
INSERT INTO "sqlite_sequence" VALUES('vidas_quarantine',12);
INSERT INTO "sqlite_sequence" VALUES('vidas_pages',16);
INSERT INTO "sqlite_sequence" VALUES('vidas_repairs',3);
INSERT INTO "sqlite_sequence" VALUES('vidas_touches',3);
INSERT INTO "sqlite_sequence" VALUES('vidas_schedules',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_lapses',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_clusterings',2);
INSERT INTO "sqlite_sequence" VALUES('vidas_form_pages',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_wordings',8);
INSERT INTO "sqlite_sequence" VALUES('vidas_forms',2);
INSERT INTO "sqlite_sequence" VALUES('vidas_fields',6);
INSERT INTO "sqlite_sequence" VALUES('vidas_sightings',4);
INSERT INTO "sqlite_sequence" VALUES('vidas_form_changes',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_form_corrections',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_form_typists',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_workers',1);
INSERT INTO "sqlite_sequence" VALUES('vidas_offers',1);
COMMIT;
